// Show the view that the address names. A view gets a signal that aborts when it is left.

import { isOutage } from "./api.js";
import { button, fill, h, sleep } from "./dom.js";
import { showSection } from "./games.js";
import { lobbyView } from "./play/lobby.js";
import { replayView } from "./play/replay.js";
import { tableView } from "./play/table.js";

const RETRY = 1500;

let visit = new AbortController();

export function route({ trainView, botsView }) {
  // None is anchored at its end: chat programs add punctuation and queries to links.
  const routes = [
    [/^#\/tables\/([\w-]+)\/replay/, replayView, "Play"],
    [/^#\/tables\/([\w-]+)(?:\/seat\/([\w-]+))?/, tableView, "Play"],
    [/^#\/train\b/, trainView, "Train"],
    [/^#\/bots\b/, botsView, "Bots"],
    [/^/, lobbyView, "Play"],
  ];
  addEventListener("hashchange", () => navigate(routes));
  navigate(routes);
}

async function navigate(routes) {
  visit.abort();
  const { signal } = (visit = new AbortController());
  const [pattern, view, section] = routes.find(([pattern]) => pattern.test(location.hash));
  showSection(section);
  const root = h("div", { tabIndex: -1 });
  document.querySelector("main").replaceChildren(root);
  root.focus({ preventScroll: true });
  scrollTo(0, 0);
  const deadEnd = (...children) => fill(root, h("section.card.dead-end", children));
  while (!signal.aborted) {
    try {
      return await view(root, signal, ...location.hash.match(pattern).slice(1));
    } catch (error) {
      const cause = h("p", error.message);
      if (error.status === undefined) {
        // A board's module did not load, and browsers do not ask for one twice.
        return deadEnd(
          cause,
          button(".primary", "Reload", () => location.reload()),
        );
      }
      if (!isOutage(error)) {
        return deadEnd(cause, h("a.button.primary", { href: "#/" }, "Start a game"));
      }
      deadEnd(cause, h("p.muted", { ariaBusy: "true" }, "Reconnecting…"));
      await sleep(RETRY);
    }
  }
}
