// The bots that this server has, and how they compare.

import { lockBar } from "../admin.js";
import { listBots, listSnapshots } from "../api.js";
import { release } from "../charts.js";
import { fill, h } from "../dom.js";
import { gamePicker, openGame } from "../games.js";
import { recall } from "../memory.js";
import { kept, playable } from "../snapshots.js";
import { Comparison } from "./compare.js";
import { Heatmaps } from "./heatmaps.js";
import { namedBots } from "./named.js";
import { shelf } from "./shelf.js";

const DOUBLE_CLICK = 500;

export async function botsView(root, signal) {
  const game = await openGame();
  const [bots, listing] = await Promise.all([listBots(game), listSnapshots(game)]);
  const counts = game.is_quick ? [2000, 10000, 50000] : [20, 100, 1000];
  const comparison = new Comparison(game, signal, new Heatmaps(game, signal), counts);
  const snapshots = h("div");

  function show(listing) {
    const isRival = ({ origin, version }) => origin === "saved" && version !== listing.served;
    const rivals = kept(listing).filter(isRival);
    const saved = rivals.find(({ version }) => version === recall("saved")) ?? rivals.at(-1);
    // Not a strong rival: in some games, two of those wait each other out.
    const weak = bots.some(({ name }) => name === "~rookie") ? "rookie" : "random";
    fill(snapshots, shelf(game, listing, show));
    const usual = ["bot", saved ? `bot@${saved.version}` : weak];
    comparison.offer(playable(bots, listing), usual, listing.served);
    // The second half of a double click would land on the button that took the first one's place.
    snapshots.inert = true;
    setTimeout(() => (snapshots.inert = false), DOUBLE_CLICK);
  }

  const lists = h("div.column", snapshots, namedBots(game, bots));
  const lock = lockBar("name, serve and remove snapshots");
  fill(root, gamePicker(game), h("div.bots", lock, lists, comparison.element));
  signal.addEventListener("abort", () => release(root));
  show(listing);
}
