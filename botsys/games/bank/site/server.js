// In the place of the page's server.js: the routes that it uses, answered here.

import * as board from "../board/board.js";
import { listAgents } from "./agents.js";
import facts from "./facts.json";
import { playerOf, refusal } from "./players.js";
import { race } from "./race.js";
import * as tables from "./tables.js";

export const isShared = false;

export const secondsUntil = (unixTime) => unixTime - Date.now() / 1000;

const snapshot = ({ id, title }) => ({ version: id, title, origin: "saved" });

/** A game's entry brings its board along, since there is nowhere to load one from. */
const ROUTES = {
  "GET games": () => ({ games: [{ ...board, ...facts.game, review: () => null }] }),
  "GET bots": () => ({ bots: facts.bots }),
  "GET snapshots": () => ({ snapshots: listAgents().readable.map(snapshot) }),
  "POST races": ({ body: { bots, games }, signal }) =>
    race(bots.map(playerOf), games, facts.game.rounds, facts.rules, signal),
  "POST tables": tables.create,
  "GET tables/record": tables.record,
  "POST tables/moves": tables.move,
  "GET tables/coach": tables.coach,
  "POST tables/rematch": tables.rematch,
};

export async function request(method, address, { body, signal } = {}) {
  const [path, query] = address.split("?");
  const [head, id, tail] = path.split("/");
  const answer = ROUTES[`${method} ${tail ? `${head}/${tail}` : head}`];
  if (!answer) throw refusal(404, "That needs a server, and this page has none.");
  return answer({ id, body, signal, query: new URLSearchParams(query) });
}
