// The line above a table: a bot has your seat, or the group has moved on to another game.

import { button, fill, h } from "../dom.js";
import { ticketFor } from "../memory.js";
import { Feed } from "./feed.js";
import { isOpen } from "./seats.js";
import { subject } from "./story.js";

export class Banner {
  element = h("div.banner", { hidden: true });
  /** The group's next table, as this player sees it, for as long as it exists. */
  #next = null;
  #followed = null;

  constructor(table, signal, takeBack) {
    Object.assign(this, { table, signal, takeBack });
  }

  draw() {
    const { rematch } = this.table;
    if (rematch && rematch !== this.#followed) this.#follow(rematch);
    const [text, action] = (this.#next ? this.#ofNext() : this.#ofThis()) ?? [""];
    if (text === (this.element.firstChild?.textContent ?? "")) return;
    fill(this.element, text, action);
    this.element.hidden = !text;
  }

  #follow(id) {
    this.#followed = id;
    const show = (table) => {
      if (id !== this.#followed) return;
      this.#next = table;
      this.draw();
    };
    new Feed({ id, last_event: Number.MAX_SAFE_INTEGER }, this.signal, {
      token: () => ticketFor(id)?.token ?? ticketFor(this.table.id)?.token,
      onNews: ({ table }) => show(table),
      onOutage: () => {},
      onRefusal: () => show(null),
    });
  }

  #ofThis() {
    const { you, seats, status, next_seat } = this.table;
    const own = seats[you?.seat];
    if (own?.is_stand_in && status !== "finished") {
      return [`~${own.bot} is playing your seat.`, button("", "Take it back", this.takeBack)];
    }
    if (next_seat !== "held") return null;
    return status === "finished"
      ? ["You have a seat in the next game. Press Play again to take it."]
      : ["This game began without you. You have a seat in the next."];
  }

  #ofNext() {
    const next = this.#next;
    const { you, seats, status, held, next_seat } = next;
    const link = (label) => h("a", { href: `#/tables/${next.id}` }, label);
    if (status === "finished") return ["Another game followed this one.", link("Go there")];
    if (next_seat === "held") {
      return ["The next game began without you. You have a seat in the one after.", link("Watch")];
    }
    if (!you) return ["These players have moved on to another game.", link("Watch")];
    if (seats[you.seat].is_stand_in) {
      return ["A bot has your seat in the next game. Press Play again to take it back."];
    }
    if (!held.includes(you.seat)) return ["You have a seat in the next game.", link("Go there")];
    const isThere = (seat) => !seats[seat].bot && !held.includes(seat) && !isOpen(next, seat);
    const there = [...seats.keys()].filter(isThere);
    const { who, s } = there.length ? subject(there, next) : { who: "The others", s: "" };
    return [`${who} want${s} another game. Press Play again to join them.`];
  }
}
