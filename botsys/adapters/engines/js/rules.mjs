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

/** A state does not say, so go by the first seat that has no score in it, if any lacks one. */
export function seatsIn(rules, state, [fewest, most], usual = Math.min(Math.max(2, fewest), most)) {
  const hasScore = (seat) => {
    try {
      return Number.isFinite(Number(rules.score(state, seat) ?? NaN));
    } catch {
      return false;
    }
  };
  if (fewest === most) return most;
  for (let players = fewest; players <= most && hasScore(0); players++) {
    if (!hasScore(players)) return players;
  }
  return Math.max(usual, (rules.decision(state)?.[0] ?? 0) + 1);
}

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
