// What the values in a view or a move are, and what they are called, as in encoder/data.py and
// encoder/access.py. They are JSON here, and `undefined` stands for a field that is missing.

const isDropped = (value) => value === undefined || typeof value === "function";

/** What bots were trained on: a value's JSON, with sets as lists and maps as objects. */
export function asJson(given) {
  const value = given?.toJSON ? given.toJSON() : given;
  if (typeof value !== "object" || value === null) return isDropped(value) ? null : value;
  if (Array.isArray(value) || ArrayBuffer.isView(value) || value instanceof Set) {
    const items = [];
    for (const item of value) items.push(asJson(item));
    return items;
  }
  const record = Object.create(null);
  for (const [key, own] of value instanceof Map ? value : Object.entries(value)) {
    if (!isDropped(own)) record[key] = asJson(own);
  }
  return record;
}

export function formOf(value) {
  if (value === undefined) return "other";
  if (value === null || typeof value !== "object") return "scalar";
  return Array.isArray(value) ? "list" : "record";
}

export const listed = (value) => (Array.isArray(value) ? value : []);

/** A list's item, or a record's field. */
export function child(value, key) {
  if (typeof key === "number") return listed(value)[key];
  return formOf(value) === "record" && Object.hasOwn(value, key) ? value[key] : undefined;
}

/** An entry for each seat, starting with the viewer's. */
export function turned(entries, { seat, players }) {
  const bySeat =
    formOf(entries) === "record"
      ? Array.from({ length: players }, (_, each) => entries[each])
      : listed(entries);
  return [...bySeat.slice(seat), ...bySeat.slice(0, seat)];
}

/** What a scalar is called as a category, in Python's spelling. */
export function token(value) {
  if (typeof value === "string") return value;
  if (value === null) return "None";
  const number = Number(value);
  if (!Number.isFinite(number)) return `${number}`.replace("Infinity", "inf").toLowerCase();
  if (Number.isInteger(number)) return Math.abs(number) < 2 ** 64 ? `${BigInt(number)}` : "huge";
  if (Math.abs(number) >= 1e-4) return `${number}`;
  return number.toExponential().replace(/e-(\d)$/, "e-0$1");
}

/** A move's name. */
export function words(data, isWhole = true) {
  if (typeof data === "boolean") return data ? "True" : "False";
  if (formOf(data) === "scalar") return token(data);
  if (Array.isArray(data)) {
    const parts = data.map((each) => words(each, false));
    return isWhole && parts.length ? parts.join(" ") : `[${parts.join(", ")}]`;
  }
  const keys = Object.keys(data).sort();
  const pairs = keys.map((key) => `${key}: ${words(data[key], false)}`).join(", ");
  return isWhole && keys.length ? pairs : `{${pairs}}`;
}

/** The names, with repeats numbered: Wolf, Wolf #2. */
export function toldApart(names) {
  const taken = new Map();
  return names.map((first) => {
    let name = first;
    while (taken.has(name)) {
      taken.set(first, taken.get(first) + 1);
      name = `${first} #${taken.get(first)}`;
    }
    taken.set(name, 1);
    return name;
  });
}

export function crc32(text) {
  let crc = -1;
  for (const byte of new TextEncoder().encode(text)) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return ~crc >>> 0;
}

const MOST_REMEMBERED = 50_000;

/** The function, with its latest answers kept. */
export function remembered(work) {
  const memory = new Map();
  return (key) => {
    if (!memory.has(key)) {
      if (memory.size >= MOST_REMEMBERED) memory.clear();
      memory.set(key, work(key));
    }
    return memory.get(key);
  };
}
