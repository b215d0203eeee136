// Small sums over lists of numbers.

export const total = (numbers) => numbers.reduce((sum, each) => sum + each, 0);

export const mean = (numbers) => total(numbers) / (numbers.length || 1);

export const largest = (numbers) => numbers.reduce((most, number) => Math.max(most, number));

/** The first of the largest. */
export const argmax = (numbers) => numbers.indexOf(largest(numbers));

/** The indexes, from the largest number's down. Equals stay in order. */
export const ranked = (numbers) => [...numbers.keys()].sort((a, b) => numbers[b] - numbers[a]);

/** The index of the first of the largest lists, which compare as Python's tuples do. */
export function bestRank(ranks) {
  const outranks = (one, other) => {
    const place = one.findIndex((number, at) => number !== other[at]);
    return place >= 0 && one[place] > other[place];
  };
  return ranks.reduce((best, rank, at) => (outranks(rank, ranks[best]) ? at : best), 0);
}

export function normalised(weights) {
  const sum = total(weights);
  return weights.map((weight) => weight / sum);
}

/** At temperature 0 the best share 1. */
export function softmax(scores, temperature) {
  const top = largest(scores);
  const odds = (score) => (temperature ? Math.exp((score - top) / temperature) : +(score === top));
  return normalised(scores.map(odds));
}

/** The chances of a list of options, of which the one at this index is certain. */
export const certain = (choice, options) => options.map((_, at) => +(at === choice));
