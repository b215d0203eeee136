// Before a game starts: the link for those who are missing, or the form to join.

import { request } from "../api.js";
import { button, card, field, form, h, notify } from "../dom.js";
import { keepTicket, LONGEST_NAME, myName, recall, remember } from "./memory.js";

const LOOPBACK = ["localhost", "127.0.0.1", "[::1]"];

export function nameField() {
  const oninput = ({ target }) => remember("name", target.value);
  const input = {
    type: "text",
    value: recall("name"),
    maxLength: LONGEST_NAME,
    placeholder: "Player",
  };
  return field("Your name", h("input", { ...input, autocomplete: "nickname", oninput }));
}

export function invitation() {
  const link = h("input", { type: "text", readOnly: true, value: location.href });
  const copy = async () => {
    link.select();
    await navigator.clipboard?.writeText(link.value); // Plain HTTP has no clipboard.
    notify(navigator.clipboard ? "Link copied." : "Copy the selected link.");
  };
  const local = "This address works on this computer only. For others, serve with --host.";
  return card(
    "Waiting for friends",
    h("div.row", field("Send them this link", link), button(".primary", "Copy", copy)),
    LOOPBACK.includes(location.hostname) && h("p.muted", local),
  );
}

export function joining(id, onSeated) {
  const join = async () => {
    keepTicket({ id, ...(await request("POST", `tables/${id}/seats`, { name: myName() })) });
    onSeated();
  };
  const take = h("button.primary", "Take a seat");
  return card("You are invited", form(".row", join, nameField(), take));
}
