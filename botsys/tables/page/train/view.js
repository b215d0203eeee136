// Start and stop a training run, watch it, and keep what it made.

import { asAdmin, isAdmin, unlock } from "../admin.js";
import { get, listBots } from "../api.js";
import { release } from "../charts.js";
import { button, card, field, fill, form, h, notify, select, sleep } from "../dom.js";
import { number } from "../words.js";
import { trainingFields, trainingRequest } from "./form.js";
import { Progress } from "./progress.js";

const POLL = 1000;

export async function trainView(root, signal) {
  const progress = new Progress();
  const start = h("button.primary", "Start training");
  const stop = button("", "Stop", async () => show(await asAdmin("DELETE", "training")));
  const begin = async (fields) => {
    show(await asAdmin("POST", "training", trainingRequest(fields)));
    progress.element.scrollIntoView({ block: "nearest" });
  };
  const [bots, training] = await Promise.all([listBots(), get("training")]);
  const settings = form(".stack", begin, trainingFields(bots), h("div.row", start, stop));
  const snapshots = select([], { name: "version" });
  const keeping = card("Keep a snapshot", keepForm(snapshots));

  function show(training) {
    const running = training.state === "running";
    start.disabled = running || !isAdmin();
    stop.disabled = !running || !isAdmin();
    keeping.hidden = !training.metrics.length || !isAdmin();
    offer(snapshots, training.metrics);
    progress.show(training);
  }

  const results = h("div.column", progress.element, keeping);
  fill(root, h("div.train", unlock("train"), card("Train a bot", settings), results));
  signal.addEventListener("abort", () => release(root));
  show(training);
  while (!signal.aborted) {
    await sleep(POLL);
    if (signal.aborted || document.hidden) continue;
    await get("training").then(show, (error) => notify(error.message));
  }
}

function keepForm(snapshots) {
  const save = async ({ version, label }) => {
    await asAdmin("PUT", `snapshots/${version.value}`, { game: "bank", name: label.value });
    location.hash = "#/bots";
  };
  const name = h("input", { type: "text", name: "label", maxLength: 80, placeholder: "My bot" });
  const saveButton = h("button.primary", "Save");
  return form(".row", save, field("As it was after", snapshots), field("Name", name), saveButton);
}

/** List the run's snapshots, latest first. The choice follows the run until a person makes one. */
function offer(snapshots, metrics) {
  if (snapshots.options[0]?.value === metrics.at(-1)?.version) return;
  const chosen = snapshots.selectedIndex > 0 && snapshots.value;
  const option = ({ version, games }) =>
    new Option(`${number(games)} games`, version, false, version === chosen);
  fill(snapshots, metrics.map(option).reverse());
}
