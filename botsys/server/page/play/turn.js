// This seat's turn: its controls, sending its move, and the line that says what the table waits for.

import { insist, secondsUntil } from "../api.js";
import { button, fill, h, isKey, notify } from "../dom.js";
import { showTitle } from "../games.js";
import { ticketFor } from "../memory.js";
import { list } from "../words.js";
import { namesOf } from "./story.js";

/** Seconds of waiting before a stand-in is offered: to the host, and when the server lets anyone. */
const OFFER_AFTER = { host: 20, guest: 120 };
const FULL = "This table is full; you are watching. The host can reopen a seat for you.";
/** Milliseconds after a tap in which no new decision is offered, so a second tap meets none. */
const DOUBLE_TAP = 500;

let lastTap = -Infinity;
addEventListener("click", ({ timeStamp }) => (lastTap = timeStamp), { capture: true });

export class Turn {
  #status = h("span", { role: "status" });
  #clock = h("b", { role: "timer" });
  #standIn = h("span");
  #skip = h("button.link", { hidden: true, ariaKeyShortcuts: "S" }, "Skip ahead");
  /** The turn whose decision is on offer, and the last that a move was sent for. */
  #open = undefined;
  #sent = 0;
  /** The latest turn that was ready to be offered, and the timer that holds it back. */
  #ready = null;
  #rest = null;
  #isShown = false;
  #outage = null;
  #absent = undefined;
  /** How tall the controls were when they were last in use. */
  height = 0;

  /** `hooks`: `onOffer(decision, act)`, `onSent()`, `onSkip()` and `replace(seat)`. */
  constructor(game, table, me, signal, hooks) {
    Object.assign(this, { game, table, me, signal, hooks });
    this.controls = me === undefined ? null : new game.Controls(table, me, signal, game);
    this.#skip.onclick = hooks.onSkip;
    const line = h("p.hint", this.#status, this.#clock, this.#skip, this.#standIn);
    this.element = h("div.turn", this.controls?.element, line);
    const timer = setInterval(() => this.#tick(), 250);
    signal.addEventListener("abort", () => {
      clearInterval(timer);
      clearTimeout(this.#rest);
    });
    addEventListener("keydown", (event) => isKey(event, "s") && this.#skip.click(), { signal });
  }

  /** `isShown`: the board has caught up with the table. `canSkip`: it is far behind. */
  update({ isShown, canSkip }) {
    this.#isShown = isShown;
    this.#skip.hidden = !canSkip;
    this.#draw();
  }

  showOutage(error) {
    this.#outage = error;
    this.#draw();
  }

  #isAsked() {
    const { waiting_for, turn } = this.table;
    return waiting_for.includes(this.me) && turn > this.#sent;
  }

  #toOffer() {
    const turn = this.#isShown && this.#isAsked() ? this.table.turn : null;
    const wait = lastTap + DOUBLE_TAP - performance.now();
    if (turn && turn !== this.#ready && wait > 0) {
      clearTimeout(this.#rest);
      this.#rest = setTimeout(() => {
        this.#rest = null;
        this.#draw();
      }, wait);
    }
    this.#ready = turn ?? this.#ready;
    return this.#rest ? null : turn;
  }

  #draw() {
    const { table } = this;
    const open = this.#toOffer();
    if (!this.signal.aborted) showTitle(this.#isAsked() && "● Your turn");
    this.#status.textContent = this.#words(open);
    this.#status.classList.toggle("trouble", Boolean(this.#outage || table.fault));
    this.#tick();
    if (open === this.#open) return;
    this.#open = open;
    const decision = open && table.you.decision;
    const act = (action) => this.#send(open, action);
    this.hooks.onOffer(decision, act);
    this.controls?.offer(decision, act);
    if (decision) this.height = this.element.offsetHeight;
  }

  #words(open) {
    const { table, me } = this;
    const isSending = table.waiting_for.includes(me) && !this.#isAsked();
    if (this.#outage) return `Reconnecting…${isSending ? " Your move will be sent." : ""}`;
    if (table.fault) return `This table has stopped: ${table.fault}.`;
    if (isSending) return "Sending…";
    if (this.#isShown && this.#isAsked()) return open ? "Your turn." : "";
    const names = namesOf(table);
    const named = (seats) => list(seats.map((seat) => names[seat]));
    const { waiting_for, thinking, you, reopened, next_seat } = table;
    const isFull = !reopened?.length && !next_seat;
    const watching = isFull ? FULL : "You are watching.";
    return [
      me === undefined && watching,
      this.#isShown && you?.answer && `You chose ${you.answer}.`,
      this.#isShown && waiting_for.length && `Waiting for ${named(waiting_for)}.`,
      thinking.length && `${named(thinking)} ${thinking.length > 1 ? "are" : "is"} thinking…`,
    ]
      .filter(Boolean)
      .join(" ");
  }

  async #send(turn, action) {
    if (!turn || turn !== this.#open) return;
    const { table } = this;
    this.#sent = turn;
    this.#draw();
    // The answer may be held up long after the table has shown the move, as by bots that search.
    const isUnheard = () => table.turn === turn && table.waiting_for.includes(this.me);
    const heard = new AbortController();
    const signal = AbortSignal.any([this.signal, heard.signal]);
    const onOutage = (error) => (isUnheard() ? this.showOutage(error) : heard.abort());
    try {
      const { token } = ticketFor(table.id) ?? {};
      const options = { body: { turn, action }, token, signal, onOutage };
      await insist("POST", `tables/${table.id}/moves`, options);
    } catch (error) {
      if (signal.aborted) return;
      if (isUnheard()) notify(`Your move was not taken: ${error.message}.`);
      if (this.#sent === turn) this.#sent = turn - 1;
    }
    this.hooks.onSent();
  }

  #tick() {
    const { table, me } = this;
    const { deadline, turn_seconds, waiting_for, changed, host } = table;
    const left = Math.min(secondsUntil(deadline), turn_seconds);
    const runs = deadline && this.#isShown && !this.#outage;
    this.#clock.textContent = runs ? `${Math.max(Math.ceil(left), 0)} s` : "";

    const isLong = -secondsUntil(changed) > OFFER_AFTER[me === host ? "host" : "guest"];
    const mayOffer = me !== undefined && !deadline && isLong && !waiting_for.includes(me);
    const absent = mayOffer ? waiting_for[0] : undefined;
    if (absent === this.#absent) return;
    this.#absent = absent;
    const label = `Let a bot play for ${namesOf(table)[absent]}`;
    const offer = button(".link", label, () => this.hooks.replace(absent));
    fill(this.#standIn, absent !== undefined && offer);
  }
}
