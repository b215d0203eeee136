// The two buttons, their keys, and the clock of a turn.

import { request, secondsUntil } from "../api.js";
import { fill, h, notify } from "../dom.js";
import { lead, list, number } from "../words.js";
import { recall } from "./memory.js";
import { namesOf, nextIsSafe } from "./story.js";

/** By how much a seat leads the best of the others. */
export function leadOf({ players }, seat) {
  const rivals = players.filter((_, other) => other !== seat);
  return players[seat].score - Math.max(...rivals.map(({ score }) => score));
}

export class Calls {
  /** The `asked` event that this seat has yet to answer. */
  asked = null;
  #waitingFor = [];
  #deadline = null;
  #buttons = { roll: this.#button("roll"), bank: this.#button("bank") };
  #hint = h("span");
  #clock = h("b", { role: "timer" });
  #skip = h("button.link", { hidden: true, ariaKeyShortcuts: "S" }, "Skip ahead");

  /** `onChange` hears when this seat is asked, and when it has answered. */
  constructor(table, ticket, signal, { onChange, onSkip }) {
    Object.assign(this, { table, ticket, onChange });
    this.#skip.onclick = onSkip;
    const buttons = ticket && h("div.call-buttons", Object.values(this.#buttons));
    this.element = h("div.calls", buttons, h("p.hint", this.#hint, this.#clock, this.#skip));
    const timer = setInterval(() => this.#tick(), 250);
    signal.addEventListener("abort", () => clearInterval(timer));
    addEventListener("keydown", (event) => this.#press(event), { signal });
    this.#draw(table.state);
  }

  /** Keep up with an event that has been shown. `open` is false if its turn is known to be over. */
  follow(event, open) {
    const { type, seats, state, deadline } = event;
    const rest = type === "called" ? this.#waitingFor.filter((seat) => seat !== seats[0]) : [];
    this.#waitingFor = type === "asked" ? seats : rest;
    if (type === "asked") this.#deadline = deadline;
    if (!open || !this.#waitingFor.includes(this.ticket?.seat)) this.asked = null;
    else if (type === "asked") this.asked = event;
    if (this.asked && nextIsSafe(this.table, state) && recall("rollSafe")) this.#send("roll");
    else this.#draw(state);
  }

  #button(call) {
    // Not `disabled`, which would drop the keyboard's focus after every call.
    const properties = { ariaKeyShortcuts: call[0], onclick: () => this.#send(call) };
    return h(`button.call.${call}`, properties);
  }

  #press({ key, target, repeat, ctrlKey, metaKey, altKey }) {
    if (repeat || ctrlKey || metaKey || altKey || target.matches("[type=text], select")) return;
    const { roll, bank } = this.#buttons;
    ({ r: roll, b: bank, s: this.#skip })[key.toLowerCase()]?.click();
  }

  async #send(call) {
    const { asked, ticket } = this;
    if (!asked) return;
    this.asked = null;
    this.#draw(asked.state);
    try {
      await request("POST", `tables/${ticket.id}/moves`, { turn: asked.turn, call }, ticket.token);
    } catch (error) {
      notify(error.status === 409 ? `Too late: ${error.message}.` : error.message);
      if (error.status === 409 || this.asked) return;
      this.asked = asked; // Sending it again is harmless, even if it did arrive.
      this.#draw(asked.state);
    }
  }

  #draw(state) {
    const me = this.ticket?.seat;
    const out = !this.ticket || state.players[me].banked;
    const face = (call, label, detail) => {
      this.#buttons[call].ariaDisabled = String(!this.asked);
      const key = h("kbd", { ariaHidden: "true" }, call[0]);
      fill(this.#buttons[call], h("strong", label), h("small", this.asked ? detail : ""), key);
    };
    face("roll", "Roll", nextIsSafe(this.table, state) ? "no risk" : "1 in 6 to bust");
    const after = this.asked && `to be ${lead(leadOf(state, me) + state.pot)}`;
    face("bank", this.asked ? `Bank ${number(state.pot)}` : "Bank", after);

    const names = namesOf(this.table);
    const awaited = this.#waitingFor.filter((seat) => seat !== me).map((seat) => names[seat]);
    const idle = !this.ticket ? "You are watching." : out ? "You are out of this round." : "";
    const waiting = awaited.length ? `Waiting for ${list(awaited)}.` : idle;
    this.#hint.textContent = this.asked ? "Your call." : waiting;
    this.#skip.hidden = !out || awaited.length > 0;
    this.#tick();
    this.onChange(this.asked);
  }

  #tick() {
    const runs = this.#deadline && this.#waitingFor.length;
    const left = Math.min(secondsUntil(this.#deadline), this.table.turn_seconds);
    this.#clock.textContent = runs ? `${Math.max(Math.ceil(left), 0)} s` : "";
  }
}
