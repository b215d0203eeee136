// Talk to the server. Paths are relative, so the page also works under a proxy's prefix.

import { sleep } from "./dom.js";

export const PATIENCE = 8000;
const RETRY = 1000;

/** How far the server's clock is ahead of this one, in seconds. */
let skew = 0;

export const secondsUntil = (unixTime) => unixTime - Date.now() / 1000 - skew;

/** Whether the server may simply be away: no answer came, or a proxy's. */
export const isOutage = ({ status }) => status === 0 || status >= 502;

/** Answers JSON, or a Blob for anything else. An error's `status` is 0 if no answer came. */
export async function request(method, path, { body, token, signal, patience } = {}) {
  const headers = { "Content-Type": "application/json" };
  if (token) headers.Authorization = `Bearer ${token}`;
  const giveUp = new AbortController();
  const abort = () => giveUp.abort();
  const timer = patience && setTimeout(abort, patience);
  signal?.addEventListener("abort", abort);
  let response, content;
  try {
    const options = { method, headers, body: JSON.stringify(body), signal: giveUp.signal };
    response = await fetch(`v1/${path}`, options);
    const isJson = response.status !== 204 && /json/.test(response.headers.get("Content-Type"));
    content = await (isJson ? response.json() : response.blob());
  } catch {
    throw Object.assign(new Error("The server cannot be reached."), { status: 0 });
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", abort);
  }
  const serverTime = response.headers.get("Server-Time");
  if (serverTime) skew = serverTime - Date.now() / 1000;
  if (response.ok) return content;
  const cause = content.detail ?? `The server cannot be reached (${response.status}).`;
  throw Object.assign(new Error(cause), { status: response.status });
}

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
