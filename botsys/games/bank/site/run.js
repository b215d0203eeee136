// A training run. It goes on while the visitor is in another view.

import { newGame } from "../js/rules.js";
import facts from "./facts.json";
import { playerOf } from "./players.js";
import { epsilonAt, playEpisode } from "./qlearning.js";
import { repeat } from "./slices.js";

export const RECENT_GAMES = 100;
const REPORTS = 50;

const anyBelow = (count) => Math.floor(count * Math.random());

export class Run {
  state = "running";
  played = 0;
  /** Its `figures` at even steps along the way. */
  reports = [];
  #recent = [];
  #stopping = new AbortController();

  /** It trains `agent` in place. `settings` has the command's, and the `opponents`' names. */
  constructor(agent, settings) {
    Object.assign(this, { agent, settings, began: performance.now() });
    this.partners = settings.opponents.map(playerOf);
    if (!agent.table.statesLearned) agent.players = settings.players;
    else if (agent.players !== settings.players) agent.players = null;
    repeat(() => this.#play(), settings.episodes, this.#stopping.signal).then(() => {
      if (this.reports.at(-1)?.played !== this.played) this.reports.push(this.figures);
      this.seconds = (performance.now() - this.began) / 1000;
      this.state = this.played < settings.episodes ? "stopped" : "finished";
    });
  }

  stop() {
    this.#stopping.abort();
  }

  get figures() {
    const total = (key) => this.#recent.reduce((sum, game) => sum + game[key], 0);
    return {
      played: this.played,
      winRate: total("share") / this.#recent.length,
      score: total("score") / this.#recent.length,
      states: this.agent.table.statesLearned,
      epsilon: epsilonAt(this.settings, this.played),
    };
  }

  #play() {
    const { agent, settings, partners } = this;
    const me = this.played % settings.players;
    const seat = (_, place) => (place === me ? null : partners[anyBelow(partners.length)]);
    const players = Array.from({ length: settings.players }, seat);
    const game = newGame(settings.players, facts.game.rounds, facts.rules);
    const epsilon = epsilonAt(settings, this.played);
    const result = playEpisode(agent.table, game, players, epsilon, settings, Math.random);
    this.#recent[this.played % RECENT_GAMES] = result;
    agent.episodes += 1;
    this.played += 1;
    if (this.played % Math.ceil(settings.episodes / REPORTS) === 0) this.reports.push(this.figures);
  }
}
