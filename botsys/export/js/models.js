// Scores options as docs/model-files.md says. A state's formula gives its block of weights, its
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

function network({ network: [inputs, blocks, columns, wide, narrow] }, weights) {
  const second = (inputs + blocks) * wide;
  const inward = second + (wide + 1) * narrow;
  const outward = inward + columns * narrow;
  const row = (start, length) => weights.slice(start, start + length);
  const addRow = (sums, start, factor) => {
    if (factor) for (let at = 0; at < sums.length; at++) sums[at] += factor * weights[start + at];
  };
  return (state) => {
    const first = row((inputs + state[0]) * wide, wide);
    for (let at = 0; at < inputs; at++) addRow(first, at * wide, state[at + 1]);
    const shared = row(second + wide * narrow, narrow);
    first.forEach((unit, at) => addRow(shared, second + at * narrow, Math.max(unit, 0)));
    return (cells) => {
      const [hidden, output] = [shared.slice(), row(outward + columns * narrow, narrow)];
      for (const [column, number] of cells) {
        addRow(hidden, inward + column * narrow, number);
        addRow(output, outward + column * narrow, number);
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
  const byName = new Map(model.columns.map((name, column) => [name, [[column, 1]]]));

  function cellsOf(row) {
    const scaled = scale(row.slice(row.length - scale.inputs));
    const plain = row.length - scaled.length;
    return row.map((number, column) => [column, column < plain ? number : scaled[column - plain]]);
  }

  function scores(features, { options, rows }) {
    const score = scorer(read(features));
    return options.map((option, at) =>
      score(rows ? cellsOf(rows[at]) : (byName.get(option) ?? [])),
    );
  }

  return { ...model, scores };
}

export function normalised(weights) {
  const total = weights.reduce((sum, weight) => sum + weight);
  return weights.map((weight) => weight / total);
}

export const largest = (numbers) => numbers.reduce((most, number) => Math.max(most, number));

/** At temperature 0 the best share 1. */
export function softmax(scores, temperature) {
  const top = largest(scores);
  const odds = (score) => (temperature ? Math.exp((score - top) / temperature) : +(score === top));
  return normalised(scores.map(odds));
}
