// What ~bot would call in this seat, and why.

import { request } from "../api.js";
import { fill, h } from "../dom.js";
import { capital, percent } from "../words.js";
import { recall } from "./memory.js";

export class Coach {
  element = h("section.card.coach", { ariaLabel: "Coach", ariaLive: "polite" });
  #asked = null;
  #advised = null;

  constructor(ticket) {
    this.ticket = ticket;
    fill(this.element, h("p.muted", "When it is your call, the coach shows what ~bot would do."));
  }

  /** Advise on this `asked` event. Between turns the last advice stays, dimmed. */
  async consider(asked = this.#asked) {
    this.#asked = asked;
    this.element.hidden = !recall("coach");
    this.element.classList.toggle("past", this.#advised !== null && asked !== this.#advised);
    if (this.element.hidden || !asked || asked === this.#advised) return;
    const { id, token } = this.ticket;
    // The turn may end first, and then nobody needs the advice.
    const advice = await request("GET", `tables/${id}/coach`, undefined, token).catch(() => null);
    if (advice?.turn !== asked.turn || asked !== this.#asked) return;
    this.#advised = asked;
    this.element.classList.remove("past");
    fill(this.element, explanation(advice));
  }
}

function explanation({ call, probabilities, situation, reasons }) {
  const chance = probabilities[call];
  const largest = Math.max(...reasons.map(({ weight }) => Math.abs(weight)));
  const reason = ({ about, weight }) => {
    const side = weight > 0 ? "bank" : "roll";
    const bar = h("span.pull", { style: `--size: ${Math.abs(weight) / largest}` });
    return h(`li.${side}`, h("span", capital(about)), bar, h("span", `says ${side}`));
  };
  const often = chance < 0.995 ? `, ${percent(chance)} of the time` : "";
  return [
    h("h2", "~bot would ", h(`span.${call}`, call), often),
    h("p.muted", `The position: ${situation}.`),
    reasons.length > 0 && h("ul", reasons.map(reason)),
  ];
}
