// The draws of Python's `random.Random(key)`: the Mersenne Twister MT19937, seeded by an array.

const [WORDS, SHIFT] = [624, 397];
const scrambled = (word, factor) => Math.imul(word ^ (word >>> 30), factor);

/** The generator's words before a key is mixed in. */
const UNKEYED = new Int32Array(WORDS).fill(19650218);
for (let at = 1; at < WORDS; at++) UNKEYED[at] = scrambled(UNKEYED[at - 1], 1812433253) + at;

function mixIn(words, key) {
  const parts = [Number(key & 0xffffffffn) | 0, Number(key >> 32n) | 0];
  const lastPart = key >> 32n ? 1 : 0;
  words.set(UNKEYED);
  let [at, word] = [1, words[0]];
  for (let step = 0; step < WORDS; step++) {
    const part = step & lastPart;
    word = words[at] = ((words[at] ^ scrambled(word, 1664525)) + parts[part] + part) | 0;
    if (++at === WORDS) at = 1;
  }
  for (let step = 1; step < WORDS; step++) {
    word = words[at] = ((words[at] ^ scrambled(word, 1566083941)) - at) | 0;
    if (++at === WORDS) at = 1;
  }
  words[0] = 0x80000000;
}

/** It is seeded at its first draw, since seeding costs more than most moves do. */
export class Random {
  #words = new Int32Array(WORDS);
  #key;
  /** How many words have been drawn since it was seeded, and how many of those were generated. */
  #drawn = 0;
  #generated = 0;

  /** `key` is a whole number of up to 64 bits: a number, a bigint, or its digits. */
  constructor(key = 0) {
    this.#key = key;
  }

  seed(key) {
    this.#key = key;
    this.#drawn = this.#generated = 0;
    return this;
  }

  get hasDrawn() {
    return this.#drawn > 0;
  }

  /** Where it stands in its stream. Set it to go on from there later. */
  get place() {
    return [this.#key, this.#drawn];
  }

  set place([key, drawn]) {
    if (key !== this.#key || drawn !== this.#drawn) this.seed(key).#drawn = drawn;
  }

  /** Each word is twisted when its turn comes, as few moves need all 624. */
  #twist() {
    const [words, at] = [this.#words, this.#generated++ % WORDS];
    const joined = (words[at] & 0x80000000) | (words[(at + 1) % WORDS] & 0x7fffffff);
    words[at] = words[(at + SHIFT) % WORDS] ^ (joined >>> 1) ^ (joined & 1 ? 0x9908b0df : 0);
    return words[at];
  }

  /** 32 bits. */
  #next() {
    if (!this.#generated) mixIn(this.#words, BigInt.asUintN(64, BigInt(this.#key)));
    while (this.#generated < this.#drawn) this.#twist();
    this.#drawn++;
    let bits = this.#twist();
    bits ^= bits >>> 11;
    bits ^= (bits << 7) & 0x9d2c5680;
    bits ^= (bits << 15) & 0xefc60000;
    return (bits ^ (bits >>> 18)) >>> 0;
  }

  #below(bound) {
    if (!(Number.isSafeInteger(bound) && bound > 0)) {
      throw new RangeError("rng: the range or list is empty, or its ends are not whole numbers");
    }
    const bits = bound < 2 ** 32 ? 32 - Math.clz32(bound) : bound.toString(2).length;
    for (;;) {
      const drawn = this.getrandbits(bits);
      if (drawn < bound) return drawn;
    }
  }

  getrandbits(bits) {
    if (bits <= 32) return bits ? this.#next() >>> (32 - bits) : 0;
    const low = this.#next();
    const high = this.getrandbits(bits - 32);
    return bits <= 53 ? low + high * 2 ** 32 : BigInt(low) | (BigInt(high) << 32n);
  }

  random() {
    return ((this.#next() >>> 5) * 2 ** 26 + (this.#next() >>> 6)) / 2 ** 53;
  }

  uniform(low, high) {
    return low + (high - low) * this.random();
  }

  randrange(start, stop, step = 1) {
    if (stop === undefined) return this.#below(start);
    return start + step * this.#below(Math.ceil((stop - start) / step));
  }

  randint(low, high) {
    return low + this.#below(high - low + 1);
  }

  choice(items) {
    return items[this.#below(items.length)];
  }

  choices(items, { weights, k = 1 } = {}) {
    let total = 0;
    const sums = weights && Array.from(weights, (weight) => (total += weight));
    if (!items.length || (sums && !(sums.length === items.length && total > 0))) {
      throw new RangeError("rng: choices needs items, and weights for all that add up to over 0");
    }
    return Array.from({ length: k }, () => {
      if (!sums) return items[Math.floor(this.random() * items.length)];
      const drawn = this.random() * total;
      const at = sums.findIndex((sum) => drawn < sum);
      return items[at < 0 ? items.length - 1 : at];
    });
  }

  shuffle(items) {
    for (let last = items.length - 1; last > 0; last--) {
      const other = this.#below(last + 1);
      const item = items[last];
      items[last] = items[other];
      items[other] = item;
    }
  }

  sample(items, k) {
    const size = items.length;
    if (!(k >= 0 && k <= size)) throw new RangeError(`rng: cannot sample ${k} of ${size} items`);
    // Python draws a few of many by rejection, and otherwise from a shrinking pool.
    if (size > 21 + (k > 5 ? 4 ** Math.ceil(Math.log(3 * k) / Math.log(4)) : 0)) {
      const places = new Set();
      while (places.size < k) places.add(this.#below(size));
      return Array.from(places, (at) => items[at]);
    }
    const pool = Array.from(items);
    return Array.from({ length: k }, (_, taken) => {
      const at = this.#below(size - taken);
      const item = pool[at];
      pool[at] = pool[size - taken - 1];
      return item;
    });
  }
}
