// The admin token: taken from the start-up link or typed in, and kept for this tab only.

import { request } from "./api.js";
import { field, form, h, redraw } from "./dom.js";

const KEY = "bank.admin";
const linked = new URLSearchParams(location.search).get("token");
if (linked) {
  sessionStorage.setItem(KEY, linked);
  history.replaceState(null, "", location.pathname + location.hash); // Links get shared.
}

export const isAdmin = () => sessionStorage.getItem(KEY) !== null;

export async function asAdmin(method, path, body) {
  try {
    return await request(method, path, body, sessionStorage.getItem(KEY));
  } catch (error) {
    if (error.status !== 401) throw error;
    sessionStorage.removeItem(KEY);
    redraw();
    throw new Error("That admin token is wrong, or the server has made a new one.");
  }
}

/** For a visitor, a form that takes the token. */
export function unlock(purpose) {
  if (isAdmin()) return null;
  const keep = ({ token }) => {
    sessionStorage.setItem(KEY, token.value.trim());
    redraw();
  };
  const input = { name: "token", type: "password", required: true, autocomplete: "off" };
  return form(
    ".card.unlock",
    keep,
    h("p", `You can look and play. To ${purpose}, open the link that the server printed.`),
    field("Or give the admin token", h("input", input)),
    h("button", "Unlock"),
  );
}
