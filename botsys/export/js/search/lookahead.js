// A plain rules module as bots play it, as in adapters/plain/game.py and adapters/plain/lookahead.py.
//
// A position has the author's `state`, the `seat` that must pick from its `menu`, and how far that
// seat's `decision` has come. An origin has a `look`, a `position`, and a `key` for a bot's luck.

import { Random } from "../../../adapters/engines/js/random.mjs";
import { cloned, observed, stateAfter } from "../../../adapters/engines/js/rules.mjs";
import { route } from "../bots.js";
import { asJson } from "../encoder/data.js";
import { namesAlone } from "../encoder/encoders.js";
import { refuse } from "../errors.js";
import { decisionOf, nextPick } from "../kinds.js";
import { mix } from "../luck.js";
import { Teams } from "../teams.js";
import { inWholeForm } from "./subsets.js";

/** The seat of a finished game. */
export const OVER = -4;
/** Far past the outputs of a move's luck that seats and dice draw. */
const OWN_STREAMS = 2 ** 40;

export class Lookahead {
  /** `game` is what export/ports.py says of the game, with its encoders made. */
  constructor(rules, game) {
    Object.assign(this, { rules, game, goal: game.goal, isOpen: game.isOpen });
    Object.assign(this, { teams: new Teams(game.teams), rng: new Random(), latest: new Random() });
  }

  random(key) {
    return new Random(key);
  }

  /** Run some work in which `Math.random` draws from the `rng` of the rules' current call. */
  seeded(work) {
    const { random } = Math;
    Math.random = () => this.latest.random();
    try {
      return work();
    } finally {
      Math.random = random;
    }
  }

  /** The `rng` for a call of the rules. Where training seeded one for each call, so does this. */
  luck(rng) {
    const { reseeds } = this.game;
    const isOwn = reseeds === "always" || (reseeds === "in search" && rng !== this.rng);
    return (this.latest = isOwn ? new Random(rng.getrandbits(64)) : rng);
  }

  deal(players, key, houseRules) {
    const rng = this.rng.seed(key);
    const loadouts = Array.from({ length: players }, () => ({}));
    const state = this.rules.deal(loadouts, this.luck(rng), houseRules);
    const position = this.start(state, players);
    this.settle(position, rng);
    return position;
  }

  /** The position in this very state, which bots never change. */
  start(state, players) {
    const position = { state, players, turn: 0 };
    this.ask(position);
    return position;
  }

  /** Begin the state's decision. Its menu is null if it offers no choice. */
  ask(position) {
    const asked = this.rules.decision(position.state);
    if (!asked) return Object.assign(position, { seat: OVER, menu: null });
    const [seat, described] = asked;
    const decision = decisionOf(described, "rules.decision");
    const { trainers } = this.game;
    const taker = trainers.indexOf(route(trainers, described));
    const topic = taker < 0 ? trainers.length : taker;
    const begun = { seat, described, decision, topic, askedIn: position.state };
    return Object.assign(position, begun, nextPick(decision, []));
  }

  /** Pick an option, in place. */
  take(position, option, rng) {
    Object.assign(position, nextPick(position.decision, [...position.chosen, option]));
    this.settle(position, rng);
  }

  /** Go on to the next decision that offers a choice. */
  settle(position, rng) {
    for (let forced = 0; !position.menu && position.seat !== OVER; forced++) {
      this.checkLength(forced);
      position.state = this.applied(position.state, this.action(position), rng);
      position.turn += 1;
      this.ask(position);
    }
  }

  /** A move may hold the state's own cards, so in a copy it is the copy's move. */
  action({ state, askedIn, described, decision, chosen }) {
    const action = decision.action(chosen);
    const isStale = state !== askedIn && described.kind === "choice" && typeof action === "object";
    return isStale ? this.rules.decision(state)[1].moves[chosen[0]] : action;
  }

  applied(state, action, rng) {
    return stateAfter("apply", this.rules.apply(state, action, this.luck(rng)), state);
  }

  checkLength(moves) {
    if (moves > this.game.mostMoves) refuse("rules", `a game is not over after ${moves} moves`);
  }

  copy(position) {
    return { ...position, state: cloned(this.rules, position.state) };
  }

  /** A copy, with all that its mover cannot know dealt again. */
  determinize(position, rng) {
    const copy = this.copy(position);
    if (this.isOpen) return copy;
    const dealt = this.rules.resample(copy.state, copy.seat, this.luck(rng));
    return { ...copy, state: stateAfter("resample", dealt, copy.state) };
  }

  /** A position that the origin's seat may look ahead from. */
  determinized({ position, key }) {
    return this.isOpen ? position : this.determinize(position, this.rng.seed(key + 1n));
  }

  child(position, option, key) {
    const child = this.copy(position);
    this.advance(child, option, key);
    return child;
  }

  /** Says whether luck played a part. */
  advance(position, option, key) {
    this.take(position, option, this.rng.seed(key));
    return this.rng.hasDrawn;
  }

  /** Play to the end at random, in place. */
  rollout(position, rng) {
    for (let left = this.game.mostPicks; left && position.menu; left--) {
      this.take(position, Math.floor(rng.random() * position.menu.options.length), rng);
    }
  }

  /** The luck of the coming pick, in a game with this key. */
  luckAt({ turn, chosen }, key) {
    return mix(key, turn * this.game.picksATurn + chosen.length);
  }

  /** What a bot is asked. The position is given the form of decision that the bot takes. */
  pick(bot, position, luck) {
    const { described, decision, chosen, seat, players } = position;
    const isTrained = position.topic < this.game.trainers.length;
    const topic = isTrained ? this.game.topics[position.topic] : described;
    if (decision.subset && bot.takesWholeAnswers(topic)) {
      position.decision = inWholeForm(decision, chosen, this.game.subsets);
      position.menu = position.decision.menu(chosen);
    }
    const origin = { look: this, position, key: mix(luck, OWN_STREAMS + seat) };
    return { topic, players, origin, field: "rules.decision", ...this.encoded(position) };
  }

  /** The `features` that the mover sees, and its `options` and their `rows`. */
  encoded({ state, menu, topic, seat, players }) {
    const [view, viewer] = [this.view(state, seat), { seat, players }];
    const { options, rows } = menu.moves
      ? this.game.movesOf(topic)(menu.moves, view, viewer)
      : menu;
    return { features: this.game.encodeView(view, viewer), options, rows };
  }

  /** For each option, what it is known by in any deal. */
  names({ menu }) {
    return menu.moves ? namesAlone(menu.moves).options : menu.options;
  }

  view(state, seat) {
    return asJson(observed(this.rules, state, seat));
  }

  features({ state, players }, seat) {
    return this.game.encodeView(this.view(state, seat), { seat, players });
  }

  /** Before the end, `score` need not work. Where it does not, the seats are level. */
  scores({ state, players, seat: mover }) {
    const seats = [...Array(players).keys()];
    try {
      const scores = seats.map((seat) => Number(this.rules.score(state, seat) ?? NaN));
      if (scores.every(Number.isFinite)) return scores;
      return refuse("rules.score", `give every seat a final score, and not ${scores.join(", ")}`);
    } catch (error) {
      if (mover === OVER) throw error;
      return seats.map(() => 0);
    }
  }

  /** What a finished game is worth to each seat. */
  stakes(position) {
    if (this.goal === "score") return this.teams.pooled(this.scores(position));
    return this.winShares(position).map((share) => 2 * share - 1);
  }

  /** Where scores only ever say won or lost, those who won are a side, and each of them gets 1. */
  winShares(position) {
    const [scores, winners] = [this.scores(position), this.rules.winners?.(position.state)];
    if (winners) return this.teams.sideShares(scores.map((_, seat) => winners.includes(seat)));
    const [shares, marks] = [this.teams.winShares(scores), this.game.wonOrLost[position.players]];
    const isSide = marks && scores.every((score) => marks.includes(score));
    return isSide ? this.teams.sideShares(shares.map(Boolean)) : shares;
  }
}
