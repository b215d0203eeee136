// A training run. It goes on while the visitor is in another view. Until its agent is saved, the
// browser keeps it under a key of its own, so that a second tab's run does not replace it.

import { forget, keysUnder, recall, remember } from "../../memory.js";
import { newGame } from "../js/rules.js";
import { faultOf, newAgent, newId, packed } from "./agents.js";
import facts from "./facts.json";
import { playerOf } from "./players.js";
import { epsilonAt, playEpisode } from "./qlearning.js";
import { repeat } from "./slices.js";

export const RECENT_GAMES = 100;
const REPORTS = 50;
const FORMAT = 1;
const UNSAVED = "run.";

const anyBelow = (count) => Math.floor(count * Math.random());

const isSound = ({ format, agent, name, settings, reports, seconds }) =>
  format === FORMAT &&
  !faultOf(agent ?? {}) &&
  typeof name === "string" &&
  [settings?.opponents, reports].every(Array.isArray) &&
  reports.length > 0 &&
  [seconds, settings.episodes, ...reports.map((report) => report?.played)].every(Number.isFinite);

export class Run {
  id = newId();
  isRunning = false;
  isUnsaved = true;
  /** What the visitor has typed as its agent's name. */
  name = "";
  played = 0;
  seconds = 0;
  /** Its `figures` at even steps along the way. */
  reports = [];
  #recent = [];
  #stopping = new AbortController();

  /** It trains `agent` in place. `settings` has the command's, and the `opponents`' names. */
  constructor(agent, settings) {
    Object.assign(this, { agent, settings });
  }

  /** The latest one whose agent was never saved, as it was when it last reported. */
  static unsaved() {
    const stored = (id) => recall(UNSAVED + id, {});
    const id = keysUnder(UNSAVED)
      .sort()
      .findLast((each) => isSound(stored(each)));
    if (!id) return undefined;
    const { agent, settings, name, reports, seconds } = stored(id);
    const { played } = reports.at(-1);
    return Object.assign(new Run(newAgent(agent), settings), {
      id,
      name,
      reports,
      seconds,
      played,
    });
  }

  get state() {
    if (this.isRunning) return "running";
    return this.played < this.settings.episodes ? "stopped" : "finished";
  }

  async start() {
    const { agent, settings } = this;
    Object.assign(this, { isRunning: true, began: performance.now() });
    this.partners = settings.opponents.map(playerOf);
    if (!agent.table.statesLearned) agent.players = settings.players;
    else if (agent.players !== settings.players) agent.players = null;
    await repeat(() => this.#play(), settings.episodes, this.#stopping.signal);
    if (this.reports.at(-1)?.played !== this.played) this.#report();
    this.isRunning = false;
  }

  rename(name) {
    this.name = name;
    this.#store();
  }

  /** Its agent is saved, or no longer wanted. */
  discard() {
    this.isUnsaved = false;
    forget(UNSAVED + this.id);
  }

  stop() {
    this.#stopping.abort();
  }

  get figures() {
    if (!this.isRunning) return this.reports.at(-1);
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
    if (this.played % Math.ceil(settings.episodes / REPORTS) === 0) this.#report();
  }

  #report() {
    this.reports.push(this.figures);
    this.seconds = (performance.now() - this.began) / 1000;
    this.#store();
  }

  #store() {
    const { id, agent, name, settings, reports, seconds } = this;
    const run = { name, settings, reports, seconds };
    remember(UNSAVED + id, { format: FORMAT, agent: packed(agent), ...run });
  }
}
