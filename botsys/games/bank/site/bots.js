// The saved agents and the named bots, and how they compare.

import { listBots, listSnapshots } from "../../api.js";
import { Comparison } from "../../bots/compare.js";
import { namedBots } from "../../bots/named.js";
import { fill, h } from "../../dom.js";
import { openGame } from "../../games.js";
import { playable } from "../../snapshots.js";
import { Habits } from "./habits.js";
import { linkedAgent, shelf } from "./shelf.js";

const RACES = [500, 2000, 10000];

export async function botsView(root, signal) {
  const game = await openGame();
  const bots = await listBots(game);
  const [agents, comparison] = [h("div"), new Comparison(game, signal, new Habits(), RACES)];

  async function show() {
    const listing = await listSnapshots(game);
    const ids = listing.snapshots.map(({ version }) => version).reverse();
    const wanted = ids.toSorted((a, b) => (b === linkedAgent()) - (a === linkedAgent()));
    const usual = [...wanted.map((id) => `bot@${id}`), "threshold"];
    comparison.offer(playable(bots, listing), ids.length ? usual : ["bot", ...usual]);
    fill(agents, shelf(game, show));
  }

  fill(root, h("div.bots", h("div.column", agents, namedBots(game, bots)), comparison.element));
  await show();
  if (linkedAgent()) comparison.element.scrollIntoView({ block: "nearest" });
}
