// Advice on this seat's move. The game says which route to ask, and draws the answer.

import { insist } from "../api.js";
import { fill, h } from "../dom.js";
import { recall, ticketFor } from "../memory.js";
import { spelling } from "./spelling.js";

export class Advice {
  #asking = new AbortController();
  #turn = null;

  /** `mark(action)` points the advised action out on the board, or with undefined none. */
  constructor(game, table, signal, mark) {
    const { advice } = game;
    Object.assign(this, { advice, table, mark, spell: spelling(game, table) });
    this.element = h("section.card.advice", { ariaLabel: advice.label, ariaLive: "polite" });
    fill(
      this.element,
      h("p.muted", advice.about ?? "On your turn, this shows what ~bot would do."),
    );
    signal.addEventListener("abort", () => this.#asking.abort());
  }

  /** Advise on this turn. With null, between turns, the last advice stays, dimmed. */
  async consider(turn = this.#turn) {
    const { element, advice, table } = this;
    this.#turn = turn;
    this.#asking.abort();
    const { signal } = (this.#asking = new AbortController());
    element.hidden = !recall("coach", false);
    element.classList.add("past");
    this.mark(undefined);
    if (element.hidden || !turn) return;
    const { decision } = table.you;
    const options = { token: ticketFor(table.id)?.token, signal, patience: 30000 };
    const answer = await insist("GET", `tables/${table.id}/${advice.route}`, options).catch(
      (error) => ({ error }),
    );
    if (signal.aborted || (answer.turn ?? turn) !== turn) return;
    element.classList.remove("past");
    if (answer.error) return fill(element, h("p.muted", answer.error.message));
    fill(element, advice.draw(answer, decision, this.spell));
    if (!answer.fallback) this.mark(answer.action);
  }
}
