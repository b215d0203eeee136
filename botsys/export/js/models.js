// Scores options as docs/files.md says. A state's formula gives its block of weights, its
// inputs, and the entry that it fills each pattern with.

import { unpacked } from "./formula.js";

/** For a state, a function from an option's pairs of column and number to its score. */
function logistic({ columns, inputs, width }, weights) {
  return (state) => {
    const worth = (column) => {
      const first = (state[0] * columns.length + column) * width;
      let sum = 0;
      for (let at = 0; at < inputs; at++) sum += weights[first + at] * state[at + 1];
      for (let at = inputs + 1; at < state.length; at++) sum += weights[first + inputs + state[at]];
      return sum;
    };
    const worths = [];
    return (cells) => {
      let score = 0;
      for (const [column, number] of cells) score += number * (worths[column] ??= worth(column));
      return score;
    };
  };
}

function addRow(sums, row, factor) {
  if (factor) for (let at = 0; at < sums.length; at++) sums[at] += factor * row[at];
}

/** `start` plus numbers × rows. Numbers that have no row are left out. */
function times(numbers, rows, start) {
  const sums = start ? start.slice() : new Float64Array(rows[0].length);
  const count = Math.min(numbers.length, rows.length);
  for (let at = 0; at < count; at++) addRow(sums, rows[at], numbers[at]);
  return sums;
}

function relu(units) {
  for (let at = 0; at < units.length; at++) units[at] = Math.max(units[at], 0);
  return units;
}

function network({ network: { shapes, scaled, blocks, records } }, weights) {
  let end = 0;
  const matrix = ([rows, width]) =>
    Array.from({ length: rows }, () => weights.subarray(end, (end += width)));
  const [first, second, inward, outward, ...pooling] = shapes.map(matrix);

  /** The inputs, and then each list's mean and largest embedding. */
  function pooled(state) {
    const inputs = new Float64Array(first.length);
    inputs.set(state.subarray(1, 1 + scaled));
    inputs[scaled + state[0]] = 1;
    inputs.set(state.subarray(1 + scaled), scaled + blocks);
    let means = state.length - 1 + blocks;
    records.forEach((list, at) => {
      const context = times(inputs, pooling[2 * at + 1]);
      const tops = means + context.length;
      for (const record of list) {
        const fields = record.map((input) => inputs[input]);
        relu(times(fields, pooling[2 * at], context)).forEach((unit, place) => {
          inputs[means + place] += unit / list.length;
          inputs[tops + place] = Math.max(inputs[tops + place], unit);
        });
      }
      means = tops + context.length;
    });
    return inputs;
  }

  return (state) => {
    const shared = times(relu(times(pooled(state), first)), second, second.at(-1));
    return (cells) => {
      const [hidden, output] = [shared.slice(), outward.at(-1).slice()];
      for (const [column, number] of cells) {
        addRow(hidden, inward[column], number);
        addRow(output, outward[column], number);
      }
      return hidden.reduce((score, unit, at) => score + Math.max(unit, 0) * output[at], 0);
    };
  };
}

/** The model's own fields, and `scores(features, menu)`. */
export function loadModel(model, formulas) {
  const weights = unpacked(model.weights).map((weight) => weight * model.step);
  const scorer = (model.network ? network : logistic)(model, weights);
  const [read, scale] = [formulas[model.state], formulas[model.option]];
  const byName = new Map(model.columns.map((name, column) => [name, column]));

  /** An option has a 1 in the column of its name, and its row fills the last columns. */
  function cellsOf(option, row = []) {
    const first = model.columns.length - row.length;
    const cells = first && byName.has(option) ? [[byName.get(option), 1]] : [];
    const numbers = scale.inputs && row.length ? scale(row) : row;
    numbers.forEach((number, at) => number && cells.push([first + at, number]));
    return cells;
  }

  function scores(features, { options, rows }) {
    const score = scorer(read(features));
    return options.map((option, at) => score(cellsOf(option, rows?.[at])));
  }

  return { ...model, scores };
}
