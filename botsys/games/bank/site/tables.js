// The tables' routes. A game is kept in the browser after every call, so a reload loses nothing.

import { forget, keysUnder, recall, remember, ticketFor } from "../../memory.js";
import { advise } from "../js/coach.js";
import book from "../phrases.json";
import { playOn, replay } from "./dealer.js";
import facts from "./facts.json";
import { playerOf, refusal } from "./players.js";

const FORMAT = 1;
const SITTINGS = "sitting.";
const MOST_ROUNDS = 100;
/** The page keeps a token for each seat. Here there is nobody to keep it from. */
const TOKEN = "own";

const randomKey = () => crypto.getRandomValues(new Uint32Array(1))[0];
const isWhole = (value, least, most) => Number.isInteger(value) && least <= value && value <= most;

const isSound = ({ format, seats, rounds, rules, steps }) =>
  format === FORMAT &&
  [seats, steps].every(Array.isArray) &&
  facts.game.players.includes(seats.length) &&
  seats.every((seat) => typeof seat?.name === "string" && typeof (seat.bot ?? "") === "string") &&
  seats.filter(({ bot }) => !bot).length === 1 &&
  isWhole(rounds, 1, MOST_ROUNDS) &&
  Object.entries(facts.rules).every(([rule, usual]) => typeof rules?.[rule] === typeof usual) &&
  steps.every((step) => Array.isArray(step?.[0]) && step[0].every((seat) => seats[seat])) &&
  steps.every((step) => isWhole(step[1], 0, 35));

function load(id) {
  const sitting = recall(SITTINGS + id, {});
  if (sitting.format > FORMAT) throw refusal(409, "A newer version of this page saved that game.");
  if (!isSound(sitting)) throw refusal(404, "This browser has no such game, or cannot read it.");
  return sitting;
}

const playersAt = ({ seats }) => seats.map(({ bot }) => bot && playerOf(bot));

const playAndKeep = (sitting, call) =>
  remember(SITTINGS + sitting.id, playOn(sitting, playersAt(sitting), Math.random, call));

export function create({ body: { seats, rounds = facts.game.rounds, rules = facts.rules } }) {
  if (!isWhole(rounds, 1, MOST_ROUNDS))
    throw refusal(422, `A game has 1 to ${MOST_ROUNDS} rounds.`);
  for (const id of keysUnder(SITTINGS)) if (!ticketFor(id)) forget(SITTINGS + id);
  const id = crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);
  const named = seats.map(({ bot, name }) => ({ bot, name: name ?? bot.replace(/^~?/, "~") }));
  const setup = { id, game: facts.game.name, seats: named, rounds, rules };
  playAndKeep({ format: FORMAT, ...setup, key: randomKey(), steps: [] });
  return { id, tokens: seats.map(() => TOKEN) };
}

export function record({ id, query }) {
  const { table, events } = replay(load(id));
  if (table.status === "playing") playersAt(table); // It cannot go on once an agent is removed.
  return { format: 1, table, events: events.slice(Number(query.get("after"))) };
}

export function move({ id, body: { turn, action } }) {
  const sitting = load(id);
  const { table } = replay(sitting);
  if (table.status !== "playing" || table.turn !== turn) throw refusal(409, "that turn is over");
  playAndKeep(sitting, action);
}

export async function coach({ id, signal }) {
  const sitting = load(id);
  const { game, table } = replay(sitting);
  const [bankChance, key] = [playerOf("bot"), (sitting.key + table.turn) >>> 0];
  const players = playersAt(sitting);
  const advice = await advise(game, table.you.seat, { book, bankChance, players, key, signal });
  return { turn: table.turn, ...advice };
}

export const rematch = ({ id }) => ({ table: create({ body: load(id) }).id });
