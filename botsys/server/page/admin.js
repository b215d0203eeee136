// The admin token: taken from the start-up link or typed in, and kept for this tab only.

import { isOutage, request } from "./api.js";
import { button, field, form, h, notify, redraw } from "./dom.js";
import { tried } from "./memory.js";

const KEY = "botsys.admin";
const WRONG = "That admin token is wrong, or the server has made a new one.";

let adopted = tried(() => sessionStorage.getItem(KEY));

export const isAdmin = () => Boolean(adopted);

/** Keep a token only if the server takes it. */
async function adopt(token) {
  if (!/^[!-~]+$/.test(token)) throw new Error(WRONG); // It could not even be sent.
  await request("GET", "admin", { token }).catch((error) => {
    throw isOutage(error) ? error : new Error(WRONG);
  });
  adopted = token;
  tried(() => sessionStorage.setItem(KEY, token));
}

export async function unlockByLink() {
  const token = new URLSearchParams(location.search).get("token");
  if (!token) return;
  history.replaceState(null, "", location.pathname + location.hash); // Links get shared.
  await adopt(token).catch((error) => notify(error.message));
}

function lock() {
  adopted = null;
  tried(() => sessionStorage.removeItem(KEY));
  redraw();
}

export async function asAdmin(method, path, body) {
  try {
    return await request(method, path, { body, token: adopted });
  } catch (error) {
    if (error.status !== 401) throw error;
    lock();
    throw new Error(WRONG);
  }
}

/** For a visitor, a form that takes the token; for an admin, a way to put it away. */
export function lockBar(purpose) {
  if (isAdmin()) return h("p.unlocked", `You may ${purpose}.`, button(".link", "Lock", lock));
  const unlock = async ({ token }) => {
    await adopt(token.value.trim());
    notify("");
    redraw();
  };
  const input = { name: "token", type: "password", required: true, autocomplete: "off" };
  return form(
    ".card.unlock",
    unlock,
    h("p", `You can look and play. To ${purpose}, open the link that the server printed.`),
    field("Or give the admin token", h("input", input)),
    h("button", "Unlock"),
  );
}
