// The dice, the pot and who is still in, drawn from events alone.

import { Felt } from "../../dice-game/felt.js";
import { number } from "../../words.js";
import { nextIsSafe } from "./story.js";

const FULL_BAR = 300;

export class Board {
  #felt = new Felt([5, 6]);
  element = this.#felt.element;
  /** What each seat has done in this round: [kind, words]. */
  #marks = new Map();
  #state;

  constructor(table) {
    this.table = table;
    const players = table.seats.map(() => ({ score: 0, banked: false }));
    this.#state = { round: 1, rounds: table.rounds, roll: 0, pot: 0, players };
    this.#draw({ state: this.#state }, {});
  }

  windUp({ dice, state }, milliseconds) {
    if (state.roll === 1)
      this.#draw({ state: { ...state, roll: 0, pot: 0 } }, { text: "New round" });
    this.#felt.dice.show(dice, milliseconds);
  }

  show(event, story) {
    this.#state = event.state;
    this.#mark(event);
    if (event.dice) this.#felt.dice.show(event.dice);
    if (story) this.#draw(event, story);
    if (event.type === "rolled") this.#felt.swell(story.tone ? 1.4 : 1.1);
  }

  standings() {
    const { players, pot } = this.#state;
    return players.map(({ score }, seat) => {
      const mark = this.#marks.get(seat);
      const isIn = ["in", "asked"].includes(mark?.[0]);
      return { score, mark, reach: isIn ? score + pot : score, full: FULL_BAR };
    });
  }

  #mark({ type, seats, state, dice }) {
    const mark = {
      banked: ["banked", `banked ${number(state.pot)}`],
      busted: ["bust", "bust"],
      asked: ["asked", "to call"],
      called: ["in", "called"],
    }[type];
    if (dice && state.roll === 1) this.#marks.clear();
    if (type === "rolled") {
      state.players.forEach(({ banked }, seat) => banked || this.#marks.set(seat, ["in", "in"]));
    }
    if (mark) for (const seat of seats) this.#marks.set(seat, mark);
  }

  #draw({ type, state, seats }, story) {
    const isSafe = nextIsSafe(this.table, state);
    const risk = type !== "busted" && (isSafe ? "Next roll is safe" : "A seven busts");
    const heading = `Round ${state.round} of ${state.rounds}`;
    const face =
      type === "finished"
        ? { heading: "Game over", label: "Top score", total: state.players[seats[0]].score }
        : { heading, risk, isSafe, label: "Pot", total: state.pot };
    this.#felt.draw(face, story);
  }
}
