// Pig's board: an example of a game's own. Whatever it does not export is as for any game.
// Paths that lead up from here lead into the page's own folder.

import { advice as hints } from "../../any-game/board.js";
import { Felt, TUMBLE, TwoButtons } from "../../dice-game/felt.js";
import { rulesList } from "../../dom.js";
import { namesOf, subject } from "../../play/story.js";
import { capital } from "../../words.js";

export const rules = () =>
  rulesList([
    ["Roll as often as you dare.", "Each roll adds to your turn total."],
    ["A 1 is a bust.", "You lose the turn total, and the die passes."],
    ["Hold to score the turn total,", "and pass the die."],
    ["The first to 100 wins.", "A turn's first roll is made for you."],
  ]);

/** The usual hints, in the words on this board's buttons. */
export const advice = { ...hints, draw: (hint, decision) => hints.draw(hint, decision, capital) };

/** An event in words, or null to leave it out of the log. */
export function tell({ type, seats, state, dice }, table, me) {
  const { who, s } = subject(seats, table, me);
  const { total } = state;
  const lost = total ? ` and lose${s} ${total}` : "";
  const stories = {
    rolled: { text: `${who} roll${s} a ${dice}`, aside: `${total}`, windUp: TUMBLE, pause: 300 },
    busted: { text: `${who} roll${s} a 1${lost}`, tone: "bust", windUp: TUMBLE, pause: 1300 },
    held: { text: `${who} hold${s} ${total}`, tone: "gain", pause: 1000 },
  };
  return stories[type] ?? null;
}

export class Board {
  #felt = new Felt([6]);
  element = this.#felt.element;

  constructor(table, me) {
    Object.assign(this, { table, me });
    this.show({ state: { ...table.state, scores: [0, 0], seat: 0, total: 0 } }, {});
  }

  /** Before an event whose story has a `windUp`. */
  windUp({ dice }, milliseconds) {
    this.#felt.dice.show(dice, milliseconds);
  }

  /** Every event comes here, in order, with its story if it has one. */
  show({ type, state, dice }, story) {
    this.state = { ...state, total: ["held", "busted"].includes(type) ? 0 : state.total };
    if (dice) this.#felt.dice.show(dice);
    if (!story) return;
    const whose = state.seat === this.me ? "Your" : `${namesOf(this.table)[state.seat]}'s`;
    const face =
      type === "finished"
        ? { heading: "Game over", label: "Top score", total: Math.max(...state.scores) }
        : { heading: `${whose} turn`, risk: "A 1 busts", label: "Turn total", total: state.total };
    this.#felt.draw(face, story);
  }

  standings() {
    const { scores, seat, total, goal } = this.state;
    return scores.map((score, own) => ({
      score,
      reach: own === seat ? score + total : score,
      full: goal,
      mark: own === seat && total ? ["asked", "rolling"] : undefined,
    }));
  }
}

export class Controls {
  constructor(table, me, signal) {
    Object.assign(this, { table, me, buttons: new TwoButtons(["roll", "hold"], signal) });
    this.element = this.buttons.element;
  }

  /** The seat's decision, or null between its turns. `act` sends an action. */
  offer(decision, act) {
    if (!decision) return this.buttons.draw([["Roll"], ["Hold"]]);
    const { total, scores } = this.table.state;
    const hold = [`Hold ${total}`, `to have ${scores[this.me] + total}`];
    this.buttons.draw([["Roll", "1 in 6 to bust"], hold], act);
  }
}
