// The bots that search, as in bots/planning.py.

import { appraisal, Bot, NO_MODEL } from "../bots.js";
import { refuse } from "../errors.js";
import { certain, softmax } from "../numbers.js";
import { mcts } from "./mcts.js";
import { minimax } from "./minimax.js";
import { rollouts } from "./rollouts.js";

/** It searches on top of a bot that looks one move ahead. */
export class SearchBot extends Bot {
  constructor({ bot, search, budget, playing }, { make, settings }) {
    super();
    Object.assign(this, { instant: make(bot), search, budget, settings });
    this.set = this.instant.set;
    this.playing = {
      ...playing,
      bot: make(playing.bot),
      worth: playing.worth && make(playing.worth),
    };
  }

  probabilities(pick) {
    if (!pick.origin || pick.topic.dominant) return this.instant.probabilities(pick);
    return certain(this.find(pick).option, pick.options);
  }

  appraise(pick) {
    if (!pick.origin) return this.instant.appraise(pick);
    const { option, isSureWin } = this.find(pick);
    const chances = certain(option, pick.options);
    const wins = isSureWin || this.instant.winsAtOnce(pick, chances);
    return appraisal(chances, this.instant.merits(pick), wins);
  }

  find(pick) {
    const { instant, search, budget, playing, settings } = this;
    const start = { ...pick.origin, position: pick.origin.look.determinized(pick.origin) };
    if (search === "minimax") return minimax(start, instant.critic, budget, settings.minimax);
    if (search === "mcts") return mcts(start, budget, settings.mcts);
    const chances = softmax(instant.merits(pick), 1);
    return rollouts(start, instant.critic, playing, chances, budget, settings.rollouts);
  }

  takesWholeAnswers(topic) {
    return this.instant.takesWholeAnswers(topic);
  }

  source(topic, inPlay) {
    return { ...this.instant.source(topic, inPlay), looked_ahead: inPlay && !topic.dominant };
  }
}

export class MctsBot extends Bot {
  constructor({ settings: [simulations] }, { settings }) {
    super();
    if (!(simulations >= 1)) refuse("bot", "~mcts takes 1 simulation or more");
    Object.assign(this, { simulations: Math.round(simulations), settings: settings.mcts });
  }

  probabilities({ origin, options }) {
    if (!origin) refuse("bot", "~mcts cannot answer from features; give `act` the rules");
    const start = { ...origin, position: origin.look.determinized(origin) };
    return certain(mcts(start, this.simulations, this.settings).option, options);
  }

  source() {
    return { ...NO_MODEL, looked_ahead: true };
  }
}
