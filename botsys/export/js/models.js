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

function network({ network: { shapes, scaled, blocks, records } }, weights) {
  let end = 0;
  const matrix = ([rows, width]) =>
    Array.from({ length: rows }, () => weights.slice(end, (end += width)));
  const [first, second, inward, outward, ...pooling] = shapes.map(matrix);
  const relu = (units) => units.map((unit) => Math.max(unit, 0));
  const addRow = (sums, row, factor) => {
    if (factor) for (let at = 0; at < sums.length; at++) sums[at] += factor * row[at];
  };
  const times = (numbers, rows, start = rows[0].map(() => 0)) => {
    const sums = start.slice();
    numbers.forEach((number, at) => addRow(sums, rows[at], number));
    return sums;
  };
  const pool = (inputs, list, at) => {
    const context = times(inputs, pooling[2 * at + 1]);
    const fields = list.map((record) => record.map((input) => inputs[input]));
    const embeddings = fields.map((own) => relu(times(own, pooling[2 * at], context)));
    const byUnit = Array.from(context, (_, unit) => embeddings.map((each) => each[unit]));
    const mean = (numbers) => numbers.reduce((sum, each) => sum + each) / numbers.length;
    return [...byUnit.map(mean), ...byUnit.map(largest)];
  };
  return ([block, ...numbers]) => {
    const flags = Array.from({ length: blocks }, (_, at) => +(at === block));
    const inputs = [...numbers.slice(0, scaled), ...flags, ...numbers.slice(scaled)];
    const pooled = [...inputs, ...records.flatMap((list, at) => pool(inputs, list, at))];
    const shared = times(relu(times(pooled, first)), second, second.at(-1));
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
