// The bots that this server has, and how they compare.

import { unlock } from "../admin.js";
import { listBots, listSnapshots, playable } from "../api.js";
import { release } from "../charts.js";
import { fill, h } from "../dom.js";
import { Comparison } from "./compare.js";
import { namedBots, shelf } from "./shelf.js";

export async function botsView(root, signal) {
  const [bots, listing] = await Promise.all([listBots(), listSnapshots()]);
  const comparison = new Comparison();
  const snapshots = h("div");

  function show(listing) {
    const saved = listing.snapshots.findLast(({ origin }) => origin === "saved");
    fill(snapshots, shelf(listing, show));
    // Not a strong rival: heads-up, two of those wait each other out and tie at 0.
    comparison.offer(playable(bots, listing), ["bot", saved ? `bot@${saved.version}` : "rookie"]);
  }

  const lists = h("div.column", snapshots, namedBots(bots));
  fill(root, h("div.bots", unlock("name and serve snapshots"), lists, comparison.element));
  signal.addEventListener("abort", () => release(root));
  show(listing);
}
