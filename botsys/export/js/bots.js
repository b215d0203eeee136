// The bots that need no rules, as in engine/bot.py, bots/trained.py and bots/weakened.py.
//
// A pick has its `topic`, the `features` that its seat sees, and a menu's `options` and `rows`.
// In a game in progress it also has the table's `players` and, to look ahead from, an `origin`.

import { refuse } from "./errors.js";
import { argmax, certain, largest, normalised, softmax } from "./numbers.js";

const folded = (text) => text.toLowerCase().toUpperCase();
const uniform = ({ options }) => options.map(() => 1 / options.length);
const only = (wanted, { options }) => certain(options.indexOf(wanted), options);

export const NO_MODEL = {
  trainer: null,
  model_version: null,
  fallback: false,
  looked_ahead: false,
};

/** The first of these trainers, or of their models, that takes decisions on this topic. */
export function route(trainers, { kind, name = "", phase = "", text = "" }) {
  const matches = (wanted) =>
    wanted.kind === kind &&
    (wanted.name ?? name) === name &&
    (wanted.phase ?? phase) === phase &&
    (!wanted.phrase || folded(text).includes(folded(wanted.phrase)));
  return trainers.find((trainer) => trainer.routes.some(matches));
}

/** `gaps` go from each option's merit to the likeliest's. To spurn a sure win is infinitely bad. */
export function appraisal(chances, merits, isSureWin = false) {
  const best = argmax(chances);
  const gap = (merit, at) =>
    isSureWin && chances[at] < chances[best] ? Infinity : Math.abs(merit - merits[best]);
  return { chances, gaps: merits.map(gap) };
}

/** Chances in proportion to the other options' weights, or even if those have none. */
function withoutBlunders(isBlunder, pick, weights) {
  const sound = pick.options.map((option) => +!isBlunder?.(pick.features, option));
  const kept = weights.map((weight, at) => weight * sound[at]);
  return normalised(kept.some(Boolean) ? kept : sound);
}

/** Each is made from its data, and from the module's `sets`, `script`, `settings` and `make`. */
export class Bot {
  takesWholeAnswers(topic) {
    return false;
  }

  /** `inPlay` says whether the pick has an origin. */
  source(topic, inPlay) {
    return NO_MODEL;
  }
}

export class RandomBot extends Bot {
  probabilities = uniform;
}

export class RuleBot extends Bot {
  constructor({ strategy, settings }, { script }) {
    super();
    this.chanceOfYes = script[strategy](...settings, refuse);
  }

  probabilities({ features }) {
    const yes = Number(this.chanceOfYes(features));
    return [1 - yes, yes];
  }
}

export class TrainedBot extends Bot {
  constructor({ set, lean, temperature, guarded }, { sets, script }) {
    super();
    Object.assign(this, { set: sets[set], lean: new Map(lean), temperature });
    this.isBlunder = guarded ? script.isBlunder : undefined;
  }

  policyFor(topic) {
    return topic.dominant ? undefined : route(this.set.policies, topic);
  }

  probabilities(pick) {
    if (pick.topic.dominant) return only(pick.topic.dominant, pick);
    const model = this.policyFor(pick.topic);
    if (!model) return uniform(pick);
    const chances = softmax(this.scores(model, pick), model.greedy ? 0 : this.temperature);
    return this.isBlunder ? withoutBlunders(this.isBlunder, pick, chances) : chances;
  }

  scores(model, pick) {
    const { name, columns, widths, leanShare } = model;
    if (pick.rows && !widths.includes(pick.rows[0].length)) {
      const has = `${name} has ${columns.length} (${columns.join(", ")})`;
      refuse(
        pick.field,
        `the candidates' features make ${pick.rows[0].length} columns, but ${has}`,
      );
    }
    const scores = model.scores(pick.features, pick);
    if (!this.lean.size) return scores;
    const unit = leanShare ? leanShare * largest(scores.map(Math.abs)) : 1;
    return scores.map((score, at) => score + unit * (this.lean.get(pick.options[at]) ?? 0));
  }

  merits(pick) {
    const model = this.policyFor(pick.topic);
    return model ? this.scores(model, pick) : pick.options.map(() => 0);
  }

  appraise(pick) {
    return appraisal(this.probabilities(pick), this.merits(pick));
  }

  source(topic) {
    const model = this.policyFor(topic);
    const [trainer, fallback] = [model?.name ?? null, !model && !topic.dominant];
    return { ...NO_MODEL, trainer, model_version: this.set.version, fallback };
  }
}

export class Weakened extends Bot {
  constructor({ bot, inPlay, fromFeatures }, { script, make }) {
    super();
    Object.assign(this, { bot: make(bot), inPlay, fromFeatures, isBlunder: script.isBlunder });
    this.set = this.bot.set;
  }

  /** That of the nearest table size that was measured or, with no size, of the first. */
  handicapAt(players) {
    if (!players) return this.fromFeatures[0][1];
    const apart = ([size]) => Math.abs(size - players);
    return this.inPlay.reduce((best, each) => (apart(each) < apart(best) ? each : best))[1];
  }

  probabilities(pick) {
    if (pick.topic.dominant) return this.bot.probabilities(pick);
    const [slack, lapse, habit] = this.handicapAt(pick.players);
    const { chances, gaps } = this.bot.appraise(pick);
    const [most, isOpen] = [largest(chances), gaps.map(Number.isFinite)];
    const weight = (own, at) => Math.max(own / most, isOpen[at] ? 1 - gaps[at] / slack : 0);
    const usual = withoutBlunders(this.isBlunder, pick, chances.map(weight));
    if (!lapse) return usual;
    const lapses = habit
      ? withoutBlunders(this.isBlunder, pick, only(habit, pick))
      : certain(argmax(gaps.map((gap, at) => (isOpen[at] ? gap : -1))), gaps);
    return usual.map((own, at) => (1 - lapse) * own + lapse * lapses[at]);
  }

  takesWholeAnswers(topic) {
    return this.bot.takesWholeAnswers(topic);
  }

  source(topic, inPlay) {
    return this.bot.source(topic, inPlay);
  }
}
