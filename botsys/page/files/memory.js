// What this browser remembers: preferences, and its seats at recent tables.

const DEFAULTS = { name: "", tables: [] };
const MOST_TABLES = 100;

/** The first release kept everything under `bank.`. */
const stored = (key) =>
  localStorage.getItem(`botsys.${key}`) ?? localStorage.getItem(`bank.${key}`);

export const recall = (key, usual = DEFAULTS[key]) => JSON.parse(stored(key)) ?? usual;

export const remember = (key, value) =>
  localStorage.setItem(`botsys.${key}`, JSON.stringify(value));

export const ticketFor = (id) => recall("tables").find((ticket) => ticket.id === id);

const otherTickets = (id) => recall("tables").filter((ticket) => ticket.id !== id);

/** Add these fields to a table's ticket. */
export function keepTicket(fields) {
  const ticket = { ...ticketFor(fields.id), ...fields };
  remember("tables", [ticket, ...otherTickets(ticket.id)].slice(0, MOST_TABLES));
}

export const dropTicket = (id) => remember("tables", otherTickets(id));
