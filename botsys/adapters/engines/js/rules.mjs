// What a plain rules module may leave out. rules.d.mts has its types.

/** A copy of JSON data, which may also hold typed arrays, sets, maps and class instances. */
export function deepCopy(value) {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(deepCopy);
  let copy;
  if (value.constructor === Object) copy = { ...value };
  else if (ArrayBuffer.isView(value)) return value.slice();
  else if (value instanceof Set) return new Set(deepCopy([...value]));
  else if (value instanceof Map) return new Map(deepCopy([...value]));
  else copy = Object.assign(Object.create(Object.getPrototypeOf(value)), value);
  for (const key in copy) {
    if (typeof copy[key] === "object") copy[key] = deepCopy(copy[key]);
  }
  return copy;
}

export const cloned = (rules, state) => (rules.clone ? rules.clone(state) : deepCopy(state));

export const observed = (rules, state, seat) =>
  rules.observe ? rules.observe(state, seat) : state;

/** The state that `apply` or `resample` returned, or else the one that it changed. */
export function stateAfter(method, returned, state) {
  if (returned === undefined || returned === null) return state;
  if (typeof returned !== typeof state) {
    throw new TypeError(
      `\`${method}\` returned ${returned}; it must return the next state, ` +
        "or change the state in place and return nothing",
    );
  }
  return returned;
}
