// Start and stop a training run, watch it, and keep what it made.

import { asAdmin, isAdmin, lockBar } from "../admin.js";
import { get, listBots, listSnapshots } from "../api.js";
import { release } from "../charts.js";
import { button, card, fill, form, h, notify, sleep } from "../dom.js";
import { gamePicker, openGame } from "../games.js";
import { trainingFields, trainingRequest } from "./form.js";
import { Keeping } from "./keep.js";
import { Progress } from "./progress.js";

const POLL = 1000;
const UNSAVED =
  "None of the last run's snapshots is saved, and a new run drops them. Start anyway?";

export async function trainView(root, signal) {
  const game = await openGame();
  const [progress, keeping] = [new Progress(), new Keeping()];
  const start = h("button.primary", "Start training");
  const stop = button("", "Stop", async () => show(await asAdmin("DELETE", "training")));
  const begin = async (fields) => {
    await show(await get("training"));
    if (keeping.hasUnsaved && !confirm(UNSAVED)) return;
    await show(await asAdmin("POST", "training", trainingRequest(game, fields)));
    progress.element.scrollIntoView({ block: "nearest" });
  };

  async function show(training) {
    const { state, metrics } = training;
    const listing = metrics.length
      ? await listSnapshots({ name: training.game })
      : { snapshots: [] };
    start.disabled = state === "running" || !isAdmin();
    stop.disabled = state !== "running" || !isAdmin();
    keeping.element.hidden = !metrics.length || !isAdmin();
    keeping.show(training, listing);
    progress.show(training);
  }

  const [bots, training] = await Promise.all([listBots(game), get("training")]);
  const settings = form(".stack", begin, trainingFields(game, bots), h("div.row", start, stop));
  const results = h("div.column", progress.element, keeping.element);
  const view = h("div.train", lockBar("train"), card("Train a bot", settings), results);
  fill(root, gamePicker(game), view);
  signal.addEventListener("abort", () => release(root));
  await show(training);
  while (!signal.aborted) {
    await sleep(POLL);
    if (signal.aborted || document.hidden) continue;
    await get("training")
      .then(show)
      .catch((error) => notify(error.message));
  }
}
