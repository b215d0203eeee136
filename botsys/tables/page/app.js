// Show the view that the address names. A view gets a signal that aborts when it is left.

import { botsView } from "./bots/view.js";
import { h } from "./dom.js";
import { lobbyView } from "./play/lobby.js";
import { replayView } from "./play/replay.js";
import { tableView } from "./play/table.js";
import { trainView } from "./train/view.js";

const ROUTES = [
  [/^#\/tables\/([\w-]+)$/, tableView, "Play"],
  [/^#\/tables\/([\w-]+)\/replay$/, replayView, "Play"],
  [/^#\/train$/, trainView, "Train"],
  [/^#\/bots$/, botsView, "Bots"],
  [/^/, lobbyView, "Play"],
];

let visit = new AbortController();

async function navigate() {
  visit.abort();
  const { signal } = (visit = new AbortController());
  const [pattern, view, section] = ROUTES.find(([pattern]) => pattern.test(location.hash));
  document.title = `${section} · BANK`;
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.textContent === section ? "page" : null;
  }
  const root = h("div", { tabIndex: -1 });
  document.querySelector("main").replaceChildren(root);
  root.focus({ preventScroll: true });
  scrollTo(0, 0);
  try {
    await view(root, signal, location.hash.match(pattern)[1]);
  } catch (error) {
    const home = h("a.button.primary", { href: "#/" }, "Start a game");
    root.replaceChildren(h("section.card.dead-end", h("p", error.message), home));
  }
}

addEventListener("hashchange", navigate);
navigate();
