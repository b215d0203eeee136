// What this browser remembers: preferences, and its seats at recent tables.
//
// What its storage refuses, being full or blocked, is kept for as long as the page is open.

const PREFIX = "botsys.";
const DEFAULTS = { name: "", tables: [] };
const MOST_TABLES = 100;

const unstored = new Map();

/** What `use` gives or, if it throws, undefined. Blocked storage throws when it is only named. */
export function tried(use) {
  try {
    return use();
  } catch {
    return undefined;
  }
}

/** The first release kept everything under `bank.`. */
const stored = (key) => localStorage.getItem(PREFIX + key) ?? localStorage.getItem(`bank.${key}`);

/** `usual` also stands in for what is damaged, or of another type. */
export function recall(key, usual = DEFAULTS[key]) {
  const value = tried(() => JSON.parse(unstored.get(key) ?? stored(key))) ?? usual;
  return usual === undefined || value?.constructor === usual?.constructor ? value : usual;
}

export function remember(key, value) {
  unstored.set(key, JSON.stringify(value));
  tried(() => {
    localStorage.setItem(PREFIX + key, unstored.get(key));
    unstored.delete(key);
  });
}

/** Whether what was remembered will outlast the page. */
export const isLasting = (key) => !unstored.has(key);

export function forget(key) {
  unstored.delete(key);
  tried(() => localStorage.removeItem(PREFIX + key));
}

/** The rest of every key that starts like this. */
export function keysUnder(start) {
  const lasting = tried(() => Object.keys(localStorage)) ?? [];
  const keys = new Set([...lasting, ...[...unstored.keys()].map((key) => PREFIX + key)]);
  const own = [...keys].filter((key) => key.startsWith(PREFIX + start));
  return own.map((key) => key.slice((PREFIX + start).length));
}

export const tickets = () => recall("tables").filter((ticket) => ticket?.id);

export const ticketFor = (id) => tickets().find((ticket) => ticket.id === id);

const otherTickets = (id) => tickets().filter((ticket) => ticket.id !== id);

/** Add these fields to a table's ticket. */
export function keepTicket(fields) {
  const ticket = { ...ticketFor(fields.id), ...fields };
  remember("tables", [ticket, ...otherTickets(ticket.id)].slice(0, MOST_TABLES));
}

export const dropTicket = (id) => remember("tables", otherTickets(id));
