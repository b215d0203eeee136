// What this browser remembers: preferences, and its seats at recent tables.

import { request } from "../api.js";

const DEFAULTS = { name: "", coach: false, fast: false, rollSafe: true, tables: [] };
const MOST_TABLES = 30;
export const LONGEST_NAME = 40;

export const recall = (key) => JSON.parse(localStorage.getItem(`bank.${key}`)) ?? DEFAULTS[key];

export const remember = (key, value) => localStorage.setItem(`bank.${key}`, JSON.stringify(value));

export const ticketFor = (id) => recall("tables").find((ticket) => ticket.id === id);

export function keepTicket(ticket) {
  const others = recall("tables").filter(({ id }) => id !== ticket.id);
  remember("tables", [ticket, ...others].slice(0, MOST_TABLES));
}

export function dropTicket(id) {
  const others = recall("tables").filter((ticket) => ticket.id !== id);
  remember("tables", others);
}

export const myName = () => recall("name").trim() || "Player";

export const botSeat = (bot, label) => ({ bot, name: [...label].slice(0, LONGEST_NAME).join("") });

/** Sit down at a new table. Each rival is a `{bot}`, or `{}` for a friend's seat. */
export async function startGame(rivals, options = {}) {
  const seats = [{ name: myName() }, ...rivals];
  const { id, tokens } = await request("POST", "tables", { seats, ...options });
  keepTicket({ id, seat: 0, token: tokens[0] });
  location.hash = `#/tables/${id}`;
}
