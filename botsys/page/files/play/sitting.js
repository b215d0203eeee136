// Sit down at a table: a new one, a friend's, or the group's next.

import { insist, request } from "../api.js";
import { field, h } from "../dom.js";
import { keepTicket, recall, remember, ticketFor } from "../memory.js";

export const LONGEST_NAME = 40;

const myName = () => recall("name").trim() || "Player";

export const botSeat = (bot, label) => ({ bot, name: [...label].slice(0, LONGEST_NAME).join("") });

export function nameField() {
  const oninput = ({ target }) => remember("name", target.value);
  const input = { type: "text", value: recall("name"), maxLength: LONGEST_NAME, oninput };
  const hints = { placeholder: "Player", autocomplete: "nickname" };
  return field("Your name", h("input", { ...input, ...hints }));
}

/** As many of one rival as the game's smallest table with a rival takes. */
export function filledWith(game, rival) {
  const players = game.players.find((count) => count > 1) ?? 1;
  return Array(players - 1).fill(rival);
}

/** Each rival is a `{bot}`, or `{}` for a friend's seat. */
export async function startGame(game, rivals, options = {}, seat = 0) {
  const seats = [...rivals.slice(0, seat), { name: myName() }, ...rivals.slice(seat)];
  const body = { game: game.name, seats, ...options };
  const { id, tokens } = await request("POST", "tables", { body });
  goTo(id, tokens[seat]);
}

/** The token is kept before it is sent, so a lost answer or a second tab finds the same seat. */
export async function takeSeat(id, signal) {
  const digits = (byte) => byte.toString(16).padStart(2, "0");
  const fresh = [...crypto.getRandomValues(new Uint8Array(18))].map(digits).join("");
  const token = ticketFor(id)?.token ?? fresh;
  keepTicket({ id, token });
  await insist("POST", `tables/${id}/seats`, { body: { name: myName(), token }, signal });
}

export async function playAgain(id, signal) {
  const { token } = ticketFor(id) ?? {};
  // With no limit on the wait: the new table's bot may have to solve the game again.
  const next = await insist("POST", `tables/${id}/rematch`, { token, signal, patience: 0 });
  goTo(next.table, token);
}

function goTo(id, token) {
  keepTicket({ id, token, rivals: "" });
  location.hash = `#/tables/${id}`;
}
