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

export function trainedPlayer(definition, { version, policies }, isBlunder) {
  const { lean, temperature, slack, guarded } = definition;
  const leans = new Map(lean);

  function chancesBy(model, features, menu) {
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
    const chances = softmax(scores, model.greedy ? 0 : temperature);
    if (!slack) return chances;
    const [most, top] = [largest(chances), largest(scores)];
    return normalised(
      chances.map((own, at) => Math.max(own / most, 1 - (top - scores[at]) / slack)),
    );
  }

  return (topic) => {
    const model = topic.dominant ? undefined : route(policies, topic);
    const fallback = !model && !topic.dominant;
    const chances = (features, menu) => {
      if (topic.dominant) return only(topic.dominant, menu.options);
      const own = model ? chancesBy(model, features, menu) : uniform(features, menu);
      if (!(guarded && isBlunder)) return own;
      const sound = menu.options.map((option) => +!isBlunder(features, option));
      const kept = own.map((chance, at) => chance * sound[at]);
      return normalised(kept.some(Boolean) ? kept : sound);
    };
    return { source: { trainer: model?.name ?? null, model_version: version, fallback }, chances };
  };
}
