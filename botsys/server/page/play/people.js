// What a seated player can do about the others: invite, replace, reopen, start, end.

import { insist, request } from "../api.js";
import { button, card, field, fill, h, notify } from "../dom.js";
import { dropTicket, ticketFor } from "../memory.js";
import { isOpen, openSeats, seatList } from "./seats.js";
import { namesOf } from "./story.js";

const LOOPBACK = ["localhost", "127.0.0.1", "[::1]"];
const NOBODY_LEFT = "No person would be left, so the bots would finish the game at once. Go on?";

export class People {
  element = h("div.people");
  #drawn = "";

  /** `onChange` hears when a request of this card has changed the table. */
  constructor(game, table, signal, onChange) {
    Object.assign(this, { game, table, signal, onChange });
  }

  draw() {
    const { seats, held, reopened, host, status, you } = this.table;
    const facts = JSON.stringify([seats, held, reopened, host, status, you?.seat]);
    if (facts === this.#drawn) return;
    this.#drawn = facts;
    if (status === "waiting") {
      this.element.hidden = !you || held.includes(you.seat);
      return fill(this.element, !this.element.hidden && this.#room());
    }
    const wasOpen = this.element.querySelector("details.card")?.open;
    const invitation = you && reopened.length > 0 && this.#link();
    const content = h("div.stack", this.#seats(), invitation, you && this.#tools());
    this.element.hidden = false;
    fill(this.element, h("details.card", { open: wasOpen }, h("summary", "Seats"), content));
  }

  async replace(seat) {
    const { table } = this;
    const others = [...table.seats.keys()].filter((n) => n !== seat && !table.seats[n].bot);
    const isLast = seat === table.you.seat && !others.some((other) => this.#isPresent(other));
    const question = others.length ? "You are the only one here. Leave it to a bot?" : NOBODY_LEFT;
    if ((isLast || !others.length) && !confirm(question)) return;
    await this.#send("PUT", `/seats/${seat}`, { bot: table.seats[seat].bot ?? "bot" });
  }

  #isHost() {
    const { host, you } = this.table;
    return (host ?? you.seat) === you.seat;
  }

  #isPresent(seat) {
    return !isOpen(this.table, seat) && !this.table.held.includes(seat);
  }

  #room() {
    const { table, game } = this;
    const present = table.seats.filter((_, seat) => this.#isPresent(seat));
    const start = async () => {
      if (present.every(({ bot }) => bot) && !confirm(NOBODY_LEFT)) return;
      await this.#send("POST", "/start");
    };
    const mayStart = this.#isHost() && game.players.includes(present.length);
    const advice = this.#isHost()
      ? ". If a friend does not come, a bot can play."
      : `, or when ${namesOf(table)[table.host]} starts it.`;
    return card(
      "Waiting for friends",
      openSeats(table).length > 0 && this.#link(),
      this.#seats(),
      h("p.muted", `The game starts when every seat is taken${advice}`),
      mayStart && h("div.row", button("", "Start without them", start)),
      this.#tools(),
    );
  }

  #link() {
    const local = "This address works on this computer only. For others, serve with --host.";
    return [
      linkField("Send them this link", `#/tables/${this.table.id}`),
      LOOPBACK.includes(location.hostname) && h("p.muted", local),
    ];
  }

  #seats() {
    const { table } = this;
    const { you, status, reopened } = table;
    if (!you || !["waiting", "playing"].includes(status)) return seatList(table, () => null);
    return seatList(table, (seat) => {
      const [isMine, isHost, { bot }] = [seat === you.seat, this.#isHost(), table.seats[seat]];
      const give = (label) => button(".link", label, () => this.replace(seat));
      if (isMine) return !bot && give("Leave it to a bot");
      // Anyone may ask for an empty seat to be filled. The server says when it is too soon.
      const mayGive = !bot && (isHost || !this.#isPresent(seat));
      return [
        isHost && !isOpen(table, seat) && button(".link", "Reopen", () => this.#reopen(seat)),
        isHost && bot && reopened.includes(seat) && give("Close"),
        mayGive && give("Give to a bot"),
      ];
    });
  }

  async #reopen(seat) {
    const { id, seats } = this.table;
    const isAPersons = !seats[seat].bot || seats[seat].is_stand_in;
    const question = `${namesOf(this.table)[seat]} will lose this seat, and anyone with the link can take it. Reopen it?`;
    if (isAPersons && !confirm(question)) return;
    // Sent only once: a repeat could unseat the friend who has taken it since.
    await request("DELETE", `tables/${id}/seats/${seat}`, { token: ticketFor(id)?.token });
    this.onChange();
  }

  #tools() {
    const { id, status } = this.table;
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
      this.#isHost() && h("div.row", button(".danger", label, end)),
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
