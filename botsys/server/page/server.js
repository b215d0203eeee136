// The way to the server. Paths are relative, so the page also works under a proxy's prefix.
//
// A static page has a server.js of its own in this one's place, which answers by itself.

/** Whether other people can reach the same tables. */
export const isShared = true;

/** How far the server's clock is ahead of this one, in seconds. */
let skew = 0;

export const secondsUntil = (unixTime) => unixTime - Date.now() / 1000 - skew;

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
