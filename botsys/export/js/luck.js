// The draws of engine/luck.py, so that a seed picks the action that it picks in Python.

const u64 = (bits) => BigInt.asUintN(64, bits);

/** Output `number` of the SplitMix64 stream that starts at `key`. */
export function mix(key, number) {
  let bits = u64(key + BigInt(number + 1) * 0x9e3779b97f4a7c15n);
  bits = u64((bits ^ (bits >> 30n)) * 0xbf58476d1ce4e5b9n);
  bits = u64((bits ^ (bits >> 27n)) * 0x94d049bb133111ebn);
  return bits ^ (bits >> 31n);
}

/** An option's index. Chance 0 is never drawn. */
export function draw(chances, luck, seat) {
  let left = Number(mix(luck, seat) >> 11n) * 2 ** -53;
  let choice = 0;
  chances.forEach((chance, option) => {
    if (chance > 0 && left >= 0) choice = option;
    left -= chance;
  });
  return choice;
}

export const randomSeed = () => BigInt(Math.floor(Math.random() * 2 ** 53));

const BLAKE_START = [
  0x6a09e667f3bcc908n,
  0xbb67ae8584caa73bn,
  0x3c6ef372fe94f82bn,
  0xa54ff53a5f1d36f1n,
  0x510e527fade682d1n,
  0x9b05688c2b3e6c1fn,
  0x1f83d9abfb41bd6bn,
  0x5be0cd19137e2179n,
];
const BLAKE_ORDERS = [
  "0123456789abcdef",
  "ea489fd61c02b753",
  "b8c052fdae367194",
  "7931dcbe265a40f8",
  "905724afe1bc683d",
  "2c6a0b834d75fe19",
  "c51fed4a0763928b",
  "db7ec13950f4862a",
  "6fe9b308c2d714a5",
  "a2847615fb9e3cd0",
];
const BLAKE_LANES = ["048c", "159d", "26ae", "37bf", "05af", "16bc", "278d", "349e"];
const digits = (hex) => Array.from(hex, (digit) => parseInt(digit, 16));

/** The first 63 bits of an 8-byte BLAKE2b (RFC 7693) of up to 128 ASCII characters. */
export function deriveSeed(text) {
  const block = new DataView(new ArrayBuffer(128));
  for (let at = 0; at < text.length; at++) block.setUint8(at, text.charCodeAt(at));
  const first = BLAKE_START[0] ^ 0x01010008n;
  const v = BigUint64Array.of(first, ...BLAKE_START.slice(1), ...BLAKE_START);
  v[12] ^= BigInt(text.length);
  v[14] = ~v[14];
  const turned = (bits, by) => (bits >> by) | (bits << (64n - by));
  const lanes = BLAKE_LANES.map(digits);
  for (let round = 0; round < 12; round++) {
    digits(BLAKE_ORDERS[round % 10]).forEach((word, at) => {
      const [a, b, c, d] = lanes[at >> 1];
      v[a] += v[b] + block.getBigUint64(8 * word, true);
      v[d] = turned(v[d] ^ v[a], at % 2 ? 16n : 32n);
      v[c] += v[d];
      v[b] = turned(v[b] ^ v[c], at % 2 ? 63n : 24n);
    });
  }
  block.setBigUint64(0, first ^ v[0] ^ v[8], true);
  return block.getBigUint64(0) >> 1n;
}
