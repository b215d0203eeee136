// Who is at a table, and what can be done about those who are not: invite, replace, start, end.

import { insist } from "../api.js";
import { button, card, field, fill, form, h, notify } from "../dom.js";
import { dropTicket, ticketFor } from "../memory.js";
import { nameField, takeSeat } from "./sitting.js";
import { namesOf } from "./story.js";

const LOOPBACK = ["localhost", "127.0.0.1", "[::1]"];

export class People {
  element = h("div.people");
  #drawn = "";

  /** `onChange` hears when a request of this card has changed the table. */
  constructor(game, table, signal, onChange) {
    Object.assign(this, { game, table, signal, onChange });
  }

  draw() {
    const { seats, host, status, you } = this.table;
    const facts = JSON.stringify([seats, host, status, you?.seat]);
    if (facts === this.#drawn) return;
    this.#drawn = facts;
    if (status === "waiting") return this.#drawRoom();
    const wasOpen = this.element.querySelector("details")?.open;
    const details = h("details.card", { open: wasOpen }, h("summary", "Seats"));
    details.append(h("div.stack", this.#seats(), you && this.#tools()));
    fill(this.element, details);
  }

  replace(seat) {
    return this.#send("PUT", `/seats/${seat}`, { bot: "bot" });
  }

  async sit() {
    await takeSeat(this.table.id, this.signal).finally(this.onChange);
  }

  /** The form stays as it is while others sit down: a name may be half typed. */
  #drawInvitation() {
    const seats = this.#seats();
    if (this.element.querySelector("form")) {
      return this.element.querySelector(".sitting").replaceWith(seats);
    }
    const joining = form(".row", () => this.sit(), nameField(), h("button.primary", "Take a seat"));
    fill(this.element, card("You are invited", joining, seats));
  }

  #drawRoom() {
    const { table, game } = this;
    const { you, host, seats } = table;
    if (!you) return this.#drawInvitation();
    const present = seats.filter(({ name }) => name !== null).length;
    const isHost = you.seat === host;
    const start = button("", "Start without them", () => this.#send("POST", "/start"));
    const local = "This address works on this computer only. For others, serve with --host.";
    const advice = isHost
      ? "The game starts when every seat is taken. If a friend does not come, a bot can play."
      : `The game starts when every seat is taken, or when ${namesOf(table)[host]} starts it.`;
    const room = card(
      "Waiting for friends",
      linkField("Send them this link", `#/tables/${table.id}`),
      LOOPBACK.includes(location.hostname) && h("p.muted", local),
      this.#seats(),
      h("p.muted", advice),
      isHost && game.players.includes(present) && h("div.row", start),
      this.#tools(),
    );
    fill(this.element, room);
  }

  #seats() {
    const { seats, host, you, status } = this.table;
    const names = namesOf(this.table);
    const row = ({ name, bot, is_stand_in }, seat) => {
      const isMine = seat === you?.seat;
      const notes = [isMine && "you", seat === host && "host", is_stand_in && `played by ~${bot}`];
      const mayGive = you && !bot && ["waiting", "playing"].includes(status);
      // Anyone may ask for an open seat to be filled. The server says when it is too soon.
      const isOffered = mayGive && (isMine || you.seat === host || name === null);
      const give = button(".link", isMine ? "Leave it to a bot" : "Give to a bot", () =>
        this.replace(seat),
      );
      const note = h("small", notes.filter(Boolean).join(", "));
      return h("li", h("span", h("b", names[seat]), " ", note), isOffered && give);
    };
    return h("ol.sitting", seats.map(row));
  }

  #tools() {
    const { id, host, you, status } = this.table;
    const end = async () => {
      if (!confirm("End this table for everyone, and delete its record?")) return;
      await this.#send("DELETE", "").catch((error) => {
        if (error.status !== 404) throw error;
      });
      dropTicket(id);
      location.hash = "#/";
    };
    const along = linkField("Your seat's own link", `#/tables/${id}/seat/${ticketFor(id)?.token}`);
    const warning = h("p.muted", "Whoever opens it plays as you, so send it only to yourself.");
    const label = status === "finished" ? "Delete the table" : "End the table";
    return [
      h("details", h("summary", "Play on another device"), h("div.stack", along, warning)),
      (host ?? you.seat) === you.seat && h("div.row", button(".danger", label, end)),
    ];
  }

  async #send(method, path, body) {
    const { id } = this.table;
    const options = { body, token: ticketFor(id)?.token, signal: this.signal };
    await insist(method, `tables/${id}${path}`, options);
    this.onChange();
  }
}

function linkField(label, hash) {
  const value = location.origin + location.pathname + hash;
  const link = h("input", { type: "text", readOnly: true, value });
  const copy = async () => {
    link.select();
    await navigator.clipboard?.writeText(value); // Plain HTTP has no clipboard.
    notify(navigator.clipboard ? "Link copied." : "Copy the selected link.");
  };
  return h("div.row", field(label, link), button(".primary", "Copy", copy));
}
