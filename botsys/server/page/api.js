// Talk to the server, and outlast its absences.

import { sleep } from "./dom.js";
import { request } from "./server.js";

export { isShared, request, secondsUntil } from "./server.js";

export const PATIENCE = 8000;
const RETRY = 1000;

/** Whether the server may simply be away: no answer came, or a proxy's. */
export const isOutage = ({ status }) => status === 0 || status >= 502;

/** A request that is safe to repeat, sent again until the server answers or `signal` aborts. */
export async function insist(method, path, { onOutage, ...options }) {
  for (;;) {
    try {
      return await request(method, path, { patience: PATIENCE, ...options });
    } catch (error) {
      if (!isOutage(error) || options.signal.aborted) throw error;
      onOutage?.(error);
      await sleep(RETRY);
      if (options.signal.aborted) throw error;
    }
  }
}

export const get = (path) => request("GET", path, { patience: PATIENCE });

/** The query that names a game, and more. */
export const about = (game, more) => new URLSearchParams({ game: game.name, ...more });

export const listBots = async (game) => (await get(`bots?${about(game)}`)).bots;

export const listSnapshots = (game) => get(`snapshots?${about(game)}`);
