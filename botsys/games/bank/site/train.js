// Train an agent, watch it learn, and save it.

import {
  card,
  checkbox,
  field,
  fill,
  form,
  h,
  isCalm,
  numberInput,
  select,
  sleep,
} from "../../dom.js";
import { openGame } from "../../games.js";
import { LONGEST_NAME } from "../../play/sitting.js";
import { listAgents, loadAgent, newAgent, unusedName } from "./agents.js";
import facts from "./facts.json";
import { Progress } from "./progress.js";
import { Run } from "./run.js";
import { keep, linkedAgent, shelf } from "./shelf.js";

const PARTNERS = [
  ["random", "banks at random"],
  ["threshold", "banks at a fixed pot"],
  ["expected-value", "weighs the next roll"],
];
const MOST_EPISODES = 1_000_000;
const REDRAW = 100;
const UNSAVED = "The last agent is not saved, and a new run drops it. Start anyway?";

/** The latest. */
let run = Run.unsaved();

export async function trainView(root, signal) {
  const game = await openGame();
  const agents = h("div");
  const origin = select([], { name: "origin", onchange: fitTable });
  const start = h("button.primary", "Start training");
  const name = h("input", { type: "text", maxLength: LONGEST_NAME });
  name.value = run?.name ?? "";
  name.oninput = () => run.rename(name.value);
  const saving = form(".row", save, field("Name this agent", name), h("button.primary", "Save"));
  const progress = new Progress(saving);

  function begin(fields) {
    const settings = settingsIn(fields);
    const agent = origin.value ? loadAgent(origin.value) : newAgent();
    if (!agent) throw new Error("That agent is no longer in this browser.");
    if (run?.isUnsaved && !confirm(UNSAVED)) return;
    run?.discard();
    run = Object.assign(new Run(agent, settings), { name: name.value });
    run.start();
    draw();
    progress.element.scrollIntoView({ block: "nearest", behavior: isCalm() ? "auto" : "smooth" });
  }

  function save() {
    run.discard(); // First, since the agent may need its room.
    const id = keep({ ...run.agent, name: name.value.trim() || name.placeholder });
    run.name = name.value = "";
    drawAgents(origin.value && id);
    draw();
    agents.scrollIntoView({ block: "nearest" });
  }

  function drawAgents(wanted = origin.value) {
    const saved = listAgents().readable;
    const choices = [["", "A new agent"], ...saved.map(({ id, title }) => [id, title])];
    fill(origin, [...select(choices).options]);
    origin.value = saved.some(({ id }) => id === wanted) ? wanted : "";
    name.placeholder = unusedName(`Agent ${saved.length + 1}`);
    fill(
      agents,
      shelf(game, () => drawAgents()),
    );
  }

  /** An agent goes on at the size of table that it has learned at. */
  function fitTable() {
    const { players } = origin.form.elements;
    players.value = loadAgent(origin.value)?.players ?? players.value;
  }

  function draw() {
    start.disabled = run?.state === "running";
    saving.hidden = start.disabled || !run?.isUnsaved;
    progress.show(run);
  }

  const fields = [field("Start from", origin), settingsFields(run?.settings)];
  const about = h("p.muted", "It learns by Q-learning, here in your browser, from games alone.");
  const settings = card("Train an agent", about, form(".stack", begin, fields, start));
  fill(root, h("div.train", settings, h("div.column", progress.element, agents)));
  drawAgents(linkedAgent());
  fitTable();
  for (; !signal.aborted; await sleep(REDRAW)) draw();
}

function settingsFields(usual = { ...facts.settings, players: 2 }) {
  const number = (name, least, most, step) =>
    numberInput(name, usual[name], least, most, { step, required: true });
  const partner = ([value, about]) => {
    const checked = usual.opponents.includes(value);
    return checkbox([`~${value}`, h("small", about)], { name: "opponents", value, checked });
  };
  return [
    h(
      "div.fields",
      field("Episodes", number("episodes", 1, MOST_EPISODES, 1), "Games to learn from"),
      field("Players", number("players", 2, facts.game.players.at(-1), 1), "In each game"),
      field("Learning rate", number("learning_rate", 0.001, 1, "any"), "From 0.001 to 1"),
      field("Exploration rate", number("epsilon", 0, 1, "any"), "Random calls at first"),
    ),
    h(
      "fieldset.field",
      h("legend", "Sparring partners"),
      PARTNERS.map(partner),
      h("small", "Tick several for a mix."),
    ),
  ];
}

function settingsIn(fields) {
  const opponents = [...fields.opponents]
    .filter(({ checked }) => checked)
    .map(({ value }) => value);
  if (!opponents.length) throw new Error("Tick at least one sparring partner.");
  const numbers = [...fields].filter(({ type }) => type === "number");
  const given = numbers.map(({ name, valueAsNumber }) => [name, valueAsNumber]);
  return { ...facts.settings, ...Object.fromEntries(given), opponents };
}
