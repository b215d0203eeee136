// The kinds of decision of decisions/kinds.py, made from their JSON. Given the indexes `chosen` so
// far, `menu` is the next pick, or null once the decision is made, and `action` is what they mean.
// A menu has `options` and, if they have more than names, `rows`. A choice's has its `moves`.

import { toldApart } from "./encoder/data.js";
import { refuse } from "./errors.js";

const WIDEST_RANGE = 16n;

const labelsOf = (candidates, reserved) =>
  toldApart([reserved, ...candidates.map(({ label }) => `${label}`)]).slice(1);

export const featuresOf = (candidate) => candidate.features ?? [];

/** `last` is one more option, which has the first columns to itself. */
function menuOf(offered, label, row, last) {
  const [options, rows] = [offered.map(label), offered.map(row)];
  if (last) {
    options.push(last.label);
    rows.push((rows[0] ?? last.row).map((_, column) => last.row[column] ?? 0));
  }
  return { options, rows };
}

const onePick = (menu, actions) => ({
  menu: (chosen) => (chosen.length ? null : menu),
  action: ([choice]) => actions[choice],
});

/** Of two big integers, which may each lose digits as a double. */
const quotient = (above, below) => Number((above << 128n) / below) / 2 ** 128;

/** To six decimals, with a tie going to the even digit, as in Python. */
function rounded(number) {
  const isTie = Math.abs(number * 128) % 2 === 1;
  return isTie ? (2 * Math.round(number * 5e5)) / 1e6 : Number(number.toFixed(6));
}

function partsOf([first, last]) {
  const count = last - first + 1n;
  const length = count < WIDEST_RANGE ? count : WIDEST_RANGE;
  const edge = (part) => first + (count * BigInt(part)) / length;
  return Array.from({ length: Number(length) }, (_, at) => [edge(at), edge(at + 1) - 1n]);
}

function checkWidths(candidates, field) {
  const widths = candidates.map((each) => featuresOf(each).length);
  const odd = widths.findIndex((width) => width !== widths[0]);
  if (odd >= 0) refuse(`${field}.${odd}.features`, "all must have as many as the first");
}

const noMove = (field, cause) => refuse(field, `there is no legal move: ${cause}`);

const KINDS = {
  "yes-no": () => onePick({ options: ["no", "yes"] }, [false, true]),

  "multiple-choice"(decision, field) {
    const options = [...new Set(decision.options)];
    if (!options.length) noMove(`${field}.options`, "give at least one");
    return onePick({ options }, options);
  },

  choice({ moves }, field) {
    if (!moves.length) noMove(`${field}.moves`, "give at least one");
    return onePick({ options: moves, moves }, moves);
  },

  integer(decision, field) {
    const [low, high] = [BigInt(decision.low), BigInt(decision.high)];
    if (low > high) noMove(`${field}.high`, `the range is ${low} to ${high}`);
    const row = ([start, end]) => {
      const place = quotient(2n * (start + end - low - high), high - low || 1n);
      const size = Math.asinh(Number(start + end) / 2);
      return [place, place ** 2, size, size ** 2, +(start === low), +(end === high)].map(rounded);
    };
    const label = ([start, end]) => (start === end ? `${start}` : `${start} to ${end}`);
    const narrowed = (chosen) => chosen.reduce((span, part) => partsOf(span)[part], [low, high]);
    const isBig = [decision.low, decision.high].some((end) => typeof end === "bigint");
    return {
      menu(chosen) {
        const span = narrowed(chosen);
        return chosen.length && span[0] === span[1] ? null : menuOf(partsOf(span), label, row);
      },
      action: (chosen) => (isBig ? BigInt : Number)(narrowed(chosen)[0]),
    };
  },

  candidate({ candidates, may_pass = true }, field) {
    checkWidths(candidates, `${field}.candidates`);
    if (!candidates.length && !may_pass) noMove(`${field}.candidates`, "give one, or let it pass");
    const [labels, indexes] = [labelsOf(candidates, "pass"), [...candidates.keys()]];
    const row = (at) => [0, ...featuresOf(candidates[at])];
    const pass = may_pass && { label: "pass", row: [1] };
    const menu = menuOf(indexes, (at) => labels[at], row, pass);
    return onePick(menu, [...indexes, null]);
  },

  subset({ candidates, fewest = 0, most }, field) {
    checkWidths(candidates, `${field}.candidates`);
    const limit = Math.min(Number(most ?? Infinity), candidates.length);
    if (fewest > limit) noMove(`${field}.fewest`, `at most ${limit} can be picked`);
    const labels = labelsOf(candidates, "done");
    const row = (at) => [0, 0, ...featuresOf(candidates[at])];
    /** The candidates that are picked, and those that still can be. */
    function split(chosen) {
      const [picked, left] = [[], [...candidates.keys()]];
      for (const choice of chosen) {
        if (choice === left.length) return [picked, []];
        picked.push(...left.splice(choice, 1));
      }
      return [picked, picked.length < limit ? left : []];
    }
    function menu(chosen) {
      const [picked, left] = split(chosen);
      const done = picked.length >= fewest && { label: "done", row: [1, picked.length] };
      return left.length ? menuOf(left, (at) => labels[at], row, done) : null;
    }
    return { menu, action: (chosen) => split(chosen)[0], subset: { candidates, fewest, limit } };
  },

  assignment({ items, slots, capacity = 1, may_skip }, field) {
    checkWidths(items, `${field}.items`);
    checkWidths(slots, `${field}.slots`);
    const room = slots.length * Number(capacity);
    if (items.length > room && !may_skip) noMove(`${field}.items`, `there is room for ${room}`);
    const labels = labelsOf(slots, "skip");
    /** The slot of each item so far, how full each slot is, and those that still have room. */
    function fill(chosen) {
      const [filled, free] = [slots.map(() => 0), [...slots.keys()]];
      const places = chosen.map((choice) => {
        const slot = free[choice] ?? null;
        if (slot !== null && ++filled[slot] >= capacity) free.splice(choice, 1);
        return slot;
      });
      return { places, filled, free };
    }
    function menu(chosen) {
      if (chosen.length === items.length) return null;
      const [item, { filled, free }] = [items[chosen.length], fill(chosen)];
      const row = (at) => {
        const [own, theirs] = [featuresOf(item), featuresOf(slots[at])];
        return [0, filled[at], ...own, ...theirs, ...own.flatMap((a) => theirs.map((b) => a * b))];
      };
      const skip = may_skip && { label: `${item.label}: skip`, row: [1] };
      return menuOf(free, (at) => `${item.label}: ${labels[at]}`, row, skip);
    }
    return { menu, action: (chosen) => fill(chosen).places };
  },
};

export const decisionOf = (described, field) => KINDS[described.kind](described, field);

/** Take every forced pick. Gives the choices so far, and the next real menu or null. */
export function nextPick(decision, chosen) {
  let menu = decision.menu(chosen);
  while (menu?.options.length === 1) menu = decision.menu((chosen = [...chosen, 0]));
  return { chosen, menu };
}
