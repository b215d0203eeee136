// A subset as one pick among whole answers, as in decisions/subsets.py.

import { remembered } from "../encoder/data.js";
import { featuresOf } from "../kinds.js";

/** For each answer: that it is whole, its size, its features' sums, and counts of their values. */
function described(features, answers, counted) {
  const flags = (own) => own.flatMap((number) => counted.map((value) => +(number === value)));
  const each = features.map((own) => [1, ...own, ...flags(own)]);
  const sums = (answer) =>
    each[0].map((_, column) => answer.reduce((sum, index) => sum + each[index][column], 0));
  return answers.map((answer) => [1, ...sums(answer)]);
}

/** Answers that differ only by candidates with equal features are one. Null if there are many. */
const wholeMenu = remembered((json) => {
  const [features, fewest, most, { MOST_ANSWERS, COUNTED }] = JSON.parse(json);
  const alike = new Map(features.map((own) => [own.join(), []]));
  features.forEach((own, index) => alike.get(own.join()).push(index));
  let [answers, left] = [[[]], features.length];
  for (const indexes of alike.values()) {
    left -= indexes.length;
    const parts = [[], ...indexes.map((_, at) => indexes.slice(0, at + 1))];
    const longer = answers.flatMap((answer) => parts.map((part) => [...answer, ...part]));
    answers = longer.filter(({ length }) => fewest - left <= length && length <= most);
    if (answers.length > MOST_ANSWERS) return null;
  }
  if (answers.length < 2) return null;
  for (const answer of answers) answer.sort((one, other) => one - other);
  const options = answers.map((own) => own.map((index) => `#${index + 1}`).join(" + ") || "none");
  return { answers, options, rows: described(features, answers, COUNTED) };
});

/** A subset that has been begun, or has too many answers, goes on pick by pick. */
export function inWholeForm(decision, begun, settings) {
  const { candidates, fewest, limit } = decision.subset;
  const features = candidates.map((each) => Array.from(featuresOf(each), Number));
  const whole = !begun.length && wholeMenu(JSON.stringify([features, fewest, limit, settings]));
  if (whole) {
    return {
      menu: (chosen) => (chosen.length ? null : whole),
      action: ([choice]) => [...whole.answers[choice]],
    };
  }
  function menu(chosen) {
    const options = decision.menu(chosen)?.options;
    if (!options) return null;
    const paths = options.map((_, option) => [...chosen, option]);
    const rows = described(features, paths.map(decision.action), settings.COUNTED);
    paths.forEach((path, at) => (rows[at][0] = +!decision.menu(path)));
    return { options, rows };
  }
  return { menu, action: decision.action };
}
