// The bots of bots/trained.py and bots/weakened.py, and those that follow a rule. For a topic,
// each gives the `source` of its answers, and their `chances(features, menu)`.

import { refuse } from "./errors.js";
import { largest, normalised, softmax } from "./models.js";

const folded = (text) => text.toLowerCase().toUpperCase();
const uniform = (features, { options }) => options.map(() => 1 / options.length);
const only = (wanted, options) => options.map((option) => +(option === wanted));
const NO_MODEL = { trainer: null, model_version: null, fallback: false };

/** The first of these trainers, or of their models, that takes decisions on this topic. */
export function route(trainers, topic) {
  const matches = ({ kind, name = topic.name, phase = topic.phase, phrase = "" }) =>
    kind === topic.kind &&
    name === topic.name &&
    phase === topic.phase &&
    folded(topic.text).includes(folded(phrase));
  return trainers.find((trainer) => trainer.routes.some(matches));
}

export function rulePlayer(chanceOfYes) {
  const chances = (features) => {
    const yes = Number(chanceOfYes(features));
    return [1 - yes, yes];
  };
  return () => ({ source: NO_MODEL, chances });
}

export const randomPlayer = () => ({ source: NO_MODEL, chances: uniform });

/** That of the nearest table size that was measured or, with no size, of the first. */
function handicapAt(bySize, players) {
  const apart = ([size]) => Math.abs(size - players);
  return bySize.reduce((best, each) => (apart(each) < apart(best) ? each : best))[1];
}

export function trainedPlayer(definition, { version, policies }, isBlunder, playersAt) {
  const { lean, temperature, handicaps, guarded } = definition;
  const leans = new Map(lean);

  /** As `without_blunders`. */
  function guard(weights, features, { options }) {
    const sound = options.map((option) => +!(guarded && isBlunder?.(features, option)));
    const kept = weights.map((weight, at) => weight * sound[at]);
    return normalised(kept.some(Boolean) ? kept : sound);
  }

  function weakened(chances, scores, features, menu) {
    const [slack, lapse, habit] = handicapAt(handicaps, features[playersAt]);
    const [most, top] = [largest(chances), largest(scores)];
    const gaps = scores.map((score) => top - score);
    const weights = chances.map((own, at) => Math.max(own / most, 1 - gaps[at] / slack));
    const usual = guard(weights, features, menu);
    if (!lapse) return usual;
    const lapses = habit
      ? guard(only(habit, menu.options), features, menu)
      : only(gaps.indexOf(largest(gaps)), [...gaps.keys()]);
    return usual.map((own, at) => (1 - lapse) * own + lapse * lapses[at]);
  }

  function scoresBy(model, features, menu) {
    if (menu.rows && menu.rows[0].length !== model.columns.length) {
      const has = `${model.name} has ${model.columns.length} (${model.columns.join(", ")})`;
      refuse(
        menu.field,
        `the candidates' features make ${menu.rows[0].length} columns, but ${has}`,
      );
    }
    let scores = model.scores(features, menu);
    if (leans.size) {
      const unit = model.leanShare ? model.leanShare * largest(scores.map(Math.abs)) : 1;
      scores = scores.map((score, at) => score + unit * (leans.get(menu.options[at]) ?? 0));
    }
    return scores;
  }

  return (topic) => {
    const model = topic.dominant ? undefined : route(policies, topic);
    const fallback = !model && !topic.dominant;
    const chances = (features, menu) => {
      if (topic.dominant) return only(topic.dominant, menu.options);
      const scores = model ? scoresBy(model, features, menu) : menu.options.map(() => 0);
      const own = model ? softmax(scores, model.greedy ? 0 : temperature) : uniform(features, menu);
      if (handicaps) return weakened(own, scores, features, menu);
      return guarded && isBlunder ? guard(own, features, menu) : own;
    };
    return { source: { trainer: model?.name ?? null, model_version: version, fallback }, chances };
  };
}
