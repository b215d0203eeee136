// A port of an OpenSpiel game, as in adapters/openspiel/game.py and adapters/openspiel/lookahead.py.
// Its moves are action numbers, its view is the tensor, and chance is a seat.

import { refuse } from "../errors.js";
import { decisionOf } from "../kinds.js";
import { Lookahead, OVER } from "./lookahead.js";

const CHANCE = -1;

export class SpielLookahead extends Lookahead {
  start(state, players) {
    return { ...super.start(state, players), turn: this.rules.moveNumber(state) };
  }

  /** A move is asked for even where there is only one. */
  ask(position) {
    const asked = this.rules.decision(position.state);
    if (!asked) return Object.assign(position, { seat: OVER, menu: null });
    const [seat, described] = asked;
    const decision = decisionOf(described, "rules.decision");
    const begun = { seat, described, decision, topic: 0, chosen: [], menu: decision.menu([]) };
    return Object.assign(position, begun);
  }

  move(position, option) {
    position.state = this.applied(position.state, position.menu.moves[option]);
    this.ask(position);
  }

  take(position, option, rng) {
    this.move(position, option);
    this.settle(position, rng);
    position.turn += 1;
  }

  settle(position, rng) {
    while (position.seat === CHANCE) {
      const { moves, chances: weights } = position.described;
      this.move(position, rng.choices([...moves.keys()], { weights })[0]);
    }
  }

  /** It stops short of chance. */
  child(position, option) {
    const child = this.copy(position);
    this.move(child, option);
    return child;
  }

  encoded(position) {
    return { features: this.features(position, position.seat), options: this.names(position) };
  }

  names({ menu }) {
    return menu.moves.map((move) => this.game.actions[move]);
  }

  view(state, seat) {
    const [tensor, size] = [this.rules.observe(state, seat), this.game.features.length - 1];
    if (tensor?.length !== size) refuse("rules.observe", `it must give a list of ${size} numbers`);
    return tensor;
  }

  /** Where one seat's gain is another's loss, its share of the payoffs. */
  winShares(position) {
    const { lowest } = this.game;
    if (lowest === null) return super.winShares(position);
    return this.teams.shares(this.scores(position).map((score) => score - lowest));
  }
}
