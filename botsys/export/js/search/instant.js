// The bots that look one move ahead, as in bots/instant.py and migrations/result_policy.py.

import { appraisal, NO_MODEL, TrainedBot } from "../bots.js";
import { argmax, largest, mean, ranked, softmax } from "../numbers.js";
import { afterstates, afterstateValues, rate, scaleOf } from "./critic.js";
import { OVER } from "./lookahead.js";

/** A subclass has `lookedMerits(model, pick)`. Picks with no origin are left to the policies. */
export class InstantBot extends TrainedBot {
  constructor(data, context) {
    super(data, context);
    Object.assign(this, { critic: this.set.critic, settings: context.settings });
  }

  /** The model that answers on this topic by looking ahead, if one does. */
  lookingModel(topic) {
    return this.set.companions.get(this.policyFor(topic)?.name);
  }

  probabilities(pick) {
    const model = pick.origin && this.lookingModel(pick.topic);
    return model ? this.chances(model, this.lookedMerits(model, pick)) : super.probabilities(pick);
  }

  merits(pick) {
    const model = pick.origin && this.lookingModel(pick.topic);
    return model ? this.lookedMerits(model, pick) : super.merits(pick);
  }

  appraise(pick) {
    if (!pick.origin) return super.appraise(pick);
    const [merits, model] = [this.merits(pick), this.lookingModel(pick.topic)];
    const chances = model ? this.chances(model, merits) : this.probabilities(pick);
    return appraisal(chances, merits, this.winsAtOnce(pick, chances));
  }

  source(topic, inPlay) {
    const model = inPlay && this.lookingModel(topic);
    if (!model) return super.source(topic);
    return {
      ...NO_MODEL,
      trainer: model.name,
      model_version: this.set.version,
      looked_ahead: true,
    };
  }

  /** Whether the likeliest option ends the game with a win. */
  winsAtOnce({ origin }, chances) {
    if (origin.look.goal !== "win") return false;
    const [result] = afterstates(origin, [argmax(chances)]);
    return result.seat === OVER && origin.look.stakes(result)[origin.position.seat] === 1;
  }

  chances(model, merits) {
    return softmax(merits, model === this.critic || model.greedy ? 0 : 1);
  }
}

/** Its actor proposes a few options, and adds to each logit β × the afterstate's advantage. */
export class ActorBot extends InstantBot {
  constructor(data, context) {
    super(data, context);
    this.breadth = data.breadth;
  }

  takesWholeAnswers(topic) {
    return topic.kind === "subset" && Boolean(this.lookingModel(topic));
  }

  /** The options' logits, β, and the options that are worth trying. The first column is log β's. */
  propose(actor, pick) {
    const options = [actor.columns[0], ...pick.options];
    const rows = pick.rows && [pick.rows[0].map(() => 0), ...pick.rows];
    const [logTrust, ...logits] = actor.scores(pick.features, { options, rows });
    const [lowest, highest] = this.settings.LOG_TRUSTS;
    const best = ranked(logits).slice(0, this.breadth.options);
    const proposed = best.filter((at) => logits[at] > logits[best[0]] - this.breadth.reach);
    return { logits, trust: Math.exp(Math.min(Math.max(logTrust, lowest), highest)), proposed };
  }

  lookedMerits(actor, pick) {
    const { logits, trust, proposed } = this.propose(actor, pick);
    if (proposed.length < 2) return logits;
    const values = afterstateValues(this.critic, pick.origin, proposed);
    // An option that was not tried is taken to be no better than the worst that was.
    const [usual, worst] = [mean(values), Math.min(...values)];
    const gain = (at) => (values[proposed.indexOf(at)] ?? worst) - usual;
    return logits.map((logit, at) => logit + (trust * gain(at)) / actor.afterstateScale);
  }

  bestValue(pick) {
    const [actor, { look, position }] = [this.lookingModel(pick.topic), pick.origin];
    if (!actor) return rate(look, this.critic, position, position.seat);
    return largest(afterstateValues(this.critic, pick.origin, this.propose(actor, pick).proposed));
  }
}

/** It tries every option, and takes the one whose afterstate has the best value. */
export class ValueBot extends InstantBot {
  lookingModel(topic) {
    return topic.dominant ? undefined : this.critic;
  }

  values({ origin, options }) {
    return afterstateValues(this.critic, origin, [...options.keys()]);
  }

  lookedMerits(critic, pick) {
    return this.values(pick).map((value) => value / (this.settings.CLOSE * scaleOf(critic)));
  }

  bestValue(pick) {
    return largest(this.values(pick));
  }
}

/** Its policies see what each option does to the scores, and whether the seat moves again. */
export class ResultBot extends InstantBot {
  lookedMerits(model, { origin, features, options, rows }) {
    const { look, position } = origin;
    const before = look.scores(look.determinized(origin));
    const withResults = afterstates(origin, [...options.keys()]).map((result, at) => {
      const gains = look.scores(result).map((score, seat) => score - before[seat]);
      const [own, lead] = look.teams.standing(gains, position.seat);
      return [...(rows?.[at] ?? []), own, own - lead, +(result.seat === position.seat)];
    });
    return model.scores(features, { options, rows: withResults });
  }
}
