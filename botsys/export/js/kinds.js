// The kinds of decision of decisions/kinds.py. Each makes its action by calling `pick(menu)`,
// which answers with an index. A menu has `options` and, if they have more than names, `rows`.

import { refuse } from "./errors.js";

const WIDEST_RANGE = 16n;

/** The labels, with repeats told apart: Wolf, Wolf #2. */
function labelsOf(candidates, reserved) {
  const taken = new Map([[reserved, 1]]);
  return candidates.map(({ label: plain }) => {
    let label = plain;
    while (taken.has(label)) {
      taken.set(plain, taken.get(plain) + 1);
      label = `${plain} #${taken.get(plain)}`;
    }
    taken.set(label, 1);
    return label;
  });
}

/** Picks one of `offered`, or else null for `last`: an option with the first columns to itself. */
function pickAmong(pick, offered, label, row, last) {
  const [options, rows] = [offered.map(label), offered.map(row)];
  if (last) {
    options.push(last.label);
    rows.push((rows[0] ?? last.row).map((_, column) => last.row[column] ?? 0));
  }
  return offered[pick({ options, rows })] ?? null;
}

/** Of two big integers, which may each lose digits as a double. */
const quotient = (above, below) => Number((above << 128n) / below) / 2 ** 128;

/** To six decimals, with a tie going to the even digit, as in Python. */
function rounded(number) {
  const isTie = Math.abs(number * 128) % 2 === 1;
  return isTie ? (2 * Math.round(number * 5e5)) / 1e6 : Number(number.toFixed(6));
}

function checkWidths(candidates, field) {
  const odd = candidates.findIndex(
    (each) => each.features.length !== candidates[0].features.length,
  );
  if (odd >= 0) refuse(`${field}.${odd}.features`, "all must have as many as the first");
}

const noMove = (field, cause) => refuse(field, `there is no legal move: ${cause}`);

export const KINDS = {
  "yes-no": (decision, pick) => pick({ options: ["no", "yes"] }) === 1,

  "multiple-choice"(decision, pick) {
    const options = [...new Set(decision.options)];
    return options[pick({ options })];
  },

  integer(decision, pick, field) {
    const [low, high] = [BigInt(decision.low), BigInt(decision.high)];
    if (low > high) noMove(`${field}.high`, `the range is ${low} to ${high}`);
    const row = ([start, end]) => {
      const place = quotient(2n * (start + end - low - high), high - low || 1n);
      const size = Math.asinh(Number(start + end) / 2);
      return [place, place ** 2, size, size ** 2, +(start === low), +(end === high)].map(rounded);
    };
    const label = ([start, end]) => (start === end ? `${start}` : `${start} to ${end}`);
    let [first, last] = [low, high];
    do {
      const count = last - first + 1n;
      const length = count < WIDEST_RANGE ? count : WIDEST_RANGE;
      const edge = (part) => first + (count * BigInt(part)) / length;
      const parts = Array.from({ length: Number(length) }, (_, at) => [
        edge(at),
        edge(at + 1) - 1n,
      ]);
      [first, last] = pickAmong(pick, parts, label, row);
    } while (first < last);
    return [decision.low, decision.high].some((end) => typeof end === "bigint")
      ? first
      : Number(first);
  },

  candidate({ candidates, may_pass }, pick, field) {
    checkWidths(candidates, `${field}.candidates`);
    if (!candidates.length && !may_pass) noMove(`${field}.candidates`, "give one, or let it pass");
    const labels = labelsOf(candidates, "pass");
    const row = (at) => [0, ...candidates[at].features];
    const pass = may_pass && { label: "pass", row: [1] };
    return pickAmong(pick, [...candidates.keys()], (at) => labels[at], row, pass);
  },

  subset({ candidates, fewest, most }, pick, field) {
    checkWidths(candidates, `${field}.candidates`);
    const limit = Math.min(Number(most ?? Infinity), candidates.length);
    if (fewest > limit) noMove(`${field}.fewest`, `at most ${limit} can be picked`);
    const [labels, picked] = [labelsOf(candidates, "done"), []];
    const row = (at) => [0, 0, ...candidates[at].features];
    for (let left = [...candidates.keys()]; picked.length < limit;) {
      const done = picked.length >= fewest && { label: "done", row: [1, picked.length] };
      const choice = pickAmong(pick, left, (at) => labels[at], row, done);
      if (choice === null) break;
      picked.push(choice);
      left = left.filter((at) => at !== choice);
    }
    return picked;
  },

  assignment({ items, slots, capacity, may_skip }, pick, field) {
    checkWidths(items, `${field}.items`);
    checkWidths(slots, `${field}.slots`);
    const room = slots.length * Number(capacity);
    if (items.length > room && !may_skip) noMove(`${field}.items`, `there is room for ${room}`);
    const [labels, filled] = [labelsOf(slots, "skip"), slots.map(() => 0)];
    return items.map(({ label, features: own }) => {
      const row = (at) => {
        const theirs = slots[at].features;
        return [0, filled[at], ...own, ...theirs, ...own.flatMap((a) => theirs.map((b) => a * b))];
      };
      const free = [...slots.keys()].filter((at) => filled[at] < capacity);
      const skip = may_skip && { label: `${label}: skip`, row: [1] };
      const slot = pickAmong(pick, free, (at) => `${label}: ${labels[at]}`, row, skip);
      if (slot !== null) filled[slot] += 1;
      return slot;
    });
  },
};
