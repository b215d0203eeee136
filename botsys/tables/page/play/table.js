// A live table. Events arrive in bursts, and are shown one by one at a pace that can be followed.

import { get } from "../api.js";
import { button, checkbox, fill, h, notify, redraw, sleep } from "../dom.js";
import { list } from "../words.js";
import { Board } from "./board.js";
import { Calls } from "./calls.js";
import { Coach } from "./coach.js";
import { invitation, joining } from "./invite.js";
import { dropTicket, keepTicket, recall, remember, startGame, ticketFor } from "./memory.js";
import { canReview, reviewCard } from "./review.js";
import { namesOf, tell } from "./story.js";

const FAST = 0.35;
const RETRY = 3000;

export async function tableView(root, signal, id) {
  const { table, events } = await get(`tables/${id}/record`).catch((error) => {
    if (error.status === 404) dropTicket(id);
    throw error;
  });
  if (!signal.aborted) new LiveTable(root, signal, table).open(events);
}

class LiveTable {
  #controls = h("div.controls");
  #extras = h("div.extras");
  #shown = Promise.resolve();
  #skipping = false;
  /** Known on arrival, ahead of what is shown: the last turn opened, and the last one answered. */
  #turn = 0;
  #answered = 0;

  constructor(root, signal, table) {
    Object.assign(this, { signal, table, ticket: ticketFor(table.id) });
    this.me = this.ticket?.seat;
    this.board = new Board(table, this.me);
    this.coach = this.ticket && new Coach(this.ticket);
    this.calls = new Calls(table, this.ticket, signal, {
      onChange: (asked) => this.coach?.consider(asked),
      onSkip: () => (this.#skipping = true),
    });
    fill(this.#extras, this.#preferences(), this.coach?.element);
    fill(root, this.board.layout(this.#controls, this.#extras));
  }

  /** Go straight to the latest throw, and follow from there. */
  open(events) {
    const { status, id } = this.table;
    if (status === "finished") {
      this.board.jump(events);
      return this.#finish(events.at(-1));
    }
    const throwAt = events.findLastIndex(({ dice }) => dice);
    const past = throwAt < 0 ? events : events.slice(0, throwAt);
    this.board.jump(past);
    this.#keep(null);
    if (status === "waiting")
      fill(this.#controls, this.ticket ? invitation() : joining(id, redraw));
    for (const event of events.slice(past.length)) this.#receive(event);

    const stream = new EventSource(`v1/tables/${id}/events?after=${this.table.last_event}`);
    this.signal.addEventListener("abort", () => stream.close());
    stream.onerror = async () => {
      notify("Reconnecting…");
      if (stream.readyState !== EventSource.CLOSED) return; // The browser resumes it.
      await sleep(RETRY);
      if (!this.signal.aborted) redraw();
    };
    stream.onopen = () => notify("");
    stream.onmessage = ({ data }) => {
      const event = JSON.parse(data);
      if (event.type === "finished") stream.close();
      this.#receive(event);
    };
  }

  #receive(event) {
    const { type, seats, turn } = event;
    this.#turn = turn;
    if (["called", "timed-out"].includes(type) && seats.includes(this.me)) this.#answered = turn;
    this.#shown = this.#shown.then(() => this.signal.aborted || this.#show(event));
  }

  async #show(event) {
    if (event.dice && !this.calls.element.isConnected) {
      fill(this.#controls, this.calls.element);
      this.#keep(null);
    }
    const follow = () => this.calls.follow(event, event.turn > this.#answered);
    if (!event.dice) follow();
    await this.board.play(event, this.#pace(event));
    if (event.dice) follow();
    if (["round-ended", "asked"].includes(event.type)) this.#skipping = false;
    if (event.type === "finished") this.#finish(event);
  }

  #pace({ type, turn }) {
    if (document.hidden || (this.#skipping && type !== "busted")) return 0;
    const lag = this.#turn - turn;
    const clockIsRunning = this.table.turn_seconds && lag > 0;
    return recall("fast") || clockIsRunning || lag > 1 ? FAST : 1;
  }

  #finish(event) {
    const { id, seats, state, rules, turn_seconds } = this.table;
    const rivals = seats
      .filter((_, seat) => seat !== this.me)
      .map(({ bot, name }) => (bot ? { bot, name } : {}));
    const again = () => startGame(rivals, { rounds: state.rounds, rules, turn_seconds });
    const actions = h(
      "div.afterwards",
      this.ticket && button(".primary", "Play again", again),
      h("a.button", { href: `#/tables/${id}/replay` }, "Replay"),
      h("a.button", { href: `v1/tables/${id}/record`, download: "" }, "Download"),
    );
    fill(this.#controls, actions);
    fill(this.#extras, canReview(this.table) && reviewCard(this.table, this.me));
    this.#keep(tell(event, this.table, this.me).text);
  }

  /** Note how the lobby should list this game. */
  #keep(result) {
    const rivals = list(namesOf(this.table).filter((_, seat) => seat !== this.me));
    if (this.ticket) keepTicket({ ...this.ticket, rivals, result });
  }

  #preferences() {
    const preference = (key, label) => {
      const onchange = ({ target }) => {
        remember(key, target.checked);
        this.coach?.consider();
      };
      return checkbox(label, { checked: recall(key), onchange });
    };
    return h(
      "div.preferences",
      this.ticket && [preference("coach", "Coach"), preference("rollSafe", "Roll while safe")],
      preference("fast", "Fast"),
    );
  }
}
