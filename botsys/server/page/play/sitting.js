// Sit down at a table: a new one, a friend's, or the group's next.

import { insist, request } from "../api.js";
import { field, h, notify } from "../dom.js";
import { keepTicket, recall, remember, ticketFor, tickets } from "../memory.js";
import { readRecord } from "./feed.js";
import { namesOf } from "./story.js";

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
export async function takeSeat(id, signal, wish = {}) {
  const digits = (byte) => byte.toString(16).padStart(2, "0");
  const fresh = [...crypto.getRandomValues(new Uint8Array(18))].map(digits).join("");
  const token = ticketFor(id)?.token ?? fresh;
  keepTicket({ id, token });
  await insist("POST", `tables/${id}/seats`, { body: { name: myName(), token, ...wish }, signal });
}

/** A seat's link brings its token. It replaces another seat of this browser's only if asked to. */
export async function useSeatLink(id, token) {
  const { table } = await readRecord(id, token);
  if (!table.you) return notify("That link is for no seat at this table.");
  const own = (await readRecord(id)).table.you?.seat ?? table.you.seat;
  const [mine, theirs] = [own, table.you.seat].map((seat) => namesOf(table)[seat]);
  const question = `You play as ${mine} here, and this link is for ${theirs}'s seat. Give up yours for it?`;
  if (own === table.you.seat || confirm(question)) keepTicket({ id, token });
}

/** The table's record. At a rematch, a player is known by their token from an earlier game. */
export async function arriveAt(id) {
  const isKnown = ({ table }) => table.you || table.next_seat === "held";
  const record = await readRecord(id);
  const group = record.table.first_table;
  const earlier = tickets().find((each) => each.id !== id && (each.group ?? each.id) === group);
  if (isKnown(record) || !earlier) return record;
  const asBefore = await readRecord(id, earlier.token);
  if (isKnown(asBefore)) keepTicket({ id, token: earlier.token, group });
  return asBefore;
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
