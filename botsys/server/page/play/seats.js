// The list of a table's seats, and the form with which a visitor takes one.

import { button, card, fill, form, h } from "../dom.js";
import { list } from "../words.js";
import { nameField, takeSeat } from "./sitting.js";
import { namesOf, teamOf } from "./story.js";

export const isOpen = ({ seats, reopened }, seat) =>
  seats[seat].name === null || reopened.includes(seat);

export const openSeats = (table) => [...table.seats.keys()].filter((seat) => isOpen(table, seat));

/** What there is to know about a seat besides its name. */
export function notesOn(table, seat, me) {
  const { is_stand_in, bot } = table.seats[seat];
  const team = teamOf(table, seat);
  return [
    seat === me && "you",
    team && `team ${team}`,
    team && seat !== me && team === teamOf(table, me) && "your partner",
    is_stand_in && `played by ~${bot}`,
    table.untrained?.includes(seat) && "untrained",
  ].filter(Boolean);
}

/** `actions(seat)` gives the buttons of a row. */
export function seatList(table, actions) {
  const names = namesOf(table);
  const row = (name, seat) => {
    const notes = [
      ...notesOn(table, seat, table.you?.seat),
      seat === table.host && "host",
      table.held.includes(seat) && "not here yet",
      table.reopened.includes(seat) && "open",
    ];
    const note = h("small", notes.filter(Boolean).join(", "));
    return h("li", h("span", h("b", name), " ", note), h("span.actions", actions(seat)));
  };
  return h("ol.sitting", names.map(row));
}

/** The form stays as it is while others sit down: a name may be half typed. */
export class Invitation {
  element = h("div.invitation");
  #seats = h("div");
  #kind = null;

  /** `onChange` hears when this has asked for a seat. */
  constructor(table, signal, onChange) {
    this.table = table;
    this.sit = (wish) => takeSeat(table.id, signal, wish).finally(onChange);
  }

  draw() {
    const { table } = this;
    const open = openSeats(table);
    const choose = (seat) =>
      open.length > 1 &&
      open.includes(seat) &&
      button(".link", "Sit here", () => this.sit({ seat }));
    fill(this.#seats, seatList(table, choose));

    const kind = this.#kindNow();
    this.element.hidden = !kind;
    if (kind !== this.#kind) fill(this.element, kind && this.#card(kind));
    this.#kind = kind;
    const held = this.element.querySelector(".held");
    const owners = list(table.held.map((seat) => namesOf(table)[seat]));
    if (held) held.textContent = `The empty seats are held for ${owners}. Stay, and you can watch.`;
  }

  #kindNow() {
    const { you, held, status, next_seat } = this.table;
    if (you) return held.includes(you.seat) ? "yours" : null;
    if (status === "stopped") return null;
    if (openSeats(this.table).length) return "open";
    if (next_seat === "open") return "late";
    return status === "waiting" ? "held" : null;
  }

  #card(kind) {
    const asking = (label, wish, name = nameField()) =>
      form(".row", () => this.sit(wish), name, h("button.primary", label));
    switch (kind) {
      case "yours":
        return card("A seat is held for you", asking("Take your seat", {}, null), this.#seats);
      case "open":
        return card("You are invited", asking("Take a seat"), this.#seats);
      case "late":
        return card("This game began without you", asking("Join the next", { or_next_game: true }));
      default:
        return card("Waiting for the players", h("p.muted.held"), this.#seats);
    }
  }
}
