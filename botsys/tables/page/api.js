// Talk to the server. Paths are relative, so the page also works under a proxy's prefix.

/** How far the server's clock is ahead of this one, in milliseconds. */
let skew = 0;

export const secondsUntil = (unixTime) => unixTime - (Date.now() + skew) / 1000;

export async function request(method, path, body, token) {
  const headers = { "Content-Type": "application/json" };
  if (token) headers.Authorization = `Bearer ${token}`;
  const response = await fetch(`v1/${path}`, { method, headers, body: JSON.stringify(body) }).catch(
    () => Promise.reject(new Error("The server cannot be reached.")),
  );
  // The header counts whole seconds, and may be a second old: trust it for large gaps only.
  const gap = Date.parse(response.headers.get("Date")) - Date.now();
  skew = Math.abs(gap) > 3000 ? gap + 1000 : 0;
  if (response.ok) return response.json();
  const { detail } = await response.json().catch(() => ({ detail: response.statusText }));
  throw Object.assign(new Error(detail), { status: response.status });
}

export const get = (path) => request("GET", path);

export const listBots = async () => (await get("bots?game=bank")).bots;

export const listSnapshots = () => get("snapshots?game=bank");

/** The named bots and the snapshots that can play, as [spec, label] pairs. */
export function playable(bots, { snapshots }) {
  const kept = snapshots.filter(({ origin }) => origin !== "run");
  return [
    ...bots.map(({ name }) => [name.slice(1), name]),
    ...kept.map(({ version, name }) => [`bot@${version}`, name ?? version]),
  ];
}
