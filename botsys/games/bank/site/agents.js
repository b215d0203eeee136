// Saved agents: in the browser, and as `.model` files.
//
// An agent has a `name`, a `table`, the `episodes` that it has learned from and, if those all had
// one size of table, its `players`. Each is kept under a key of its own, so that damage to one, or
// a second tab, costs no other.

import { forget, isLasting, keysUnder, recall, remember } from "../../memory.js";
import { LONGEST_NAME } from "../../play/sitting.js";
import { fileStem } from "../../snapshots.js";
import facts from "./facts.json";
import { QTable } from "./qlearning.js";

const FORMAT = 1;
const AGENTS = "agent.";
const DIGITS = 6;
const LARGEST_FILE = 1_000_000;

const { buckets, regions, header } = facts.table;

const isCount = (value) => Number.isSafeInteger(value) && value >= 0;
const isWeight = (value) => typeof value === "number" && Math.abs(value) <= 1e100;
const isPair = (pair) => Array.isArray(pair) && pair.length === 2 && pair.every(isWeight);
const fits = (values) =>
  Array.isArray(values) && values.length === regions.length && values.every(isPair);
const rounded = ({ values }) => values.map((pair) => pair.map((v) => +v.toPrecision(DIGITS)));

/** One short line, which cannot turn the text around it backward. */
function plainName(name) {
  const line = name.replace(/[\s\p{Cc}\p{Cs}\p{Bidi_Control}]+/gu, " ").trim();
  return [...line].slice(0, LONGEST_NAME).join("") || "Agent";
}

export const newAgent = ({ name = "", episodes = 0, players, values } = {}) => ({
  name,
  episodes: isCount(episodes) ? episodes : 0,
  players: facts.game.players.includes(players) ? players : null,
  table: new QTable(buckets, values),
});

/** Later ones sort after earlier ones. */
export const newId = () => `${Date.now()}-${Math.random().toString(36).slice(2, 8)}`;

export function packed({ name, episodes, players, table }) {
  const version = { format: FORMAT, feature_version: header.feature_version };
  return { ...version, name, episodes, players, values: rounded(table) };
}

/** The name, with a number if one of these agents has it as its title. */
export function unusedName(name, agents = listAgents().readable) {
  const taken = agents.map(({ title }) => title.toLowerCase());
  for (let number = 1; ; number++) {
    const suffix = number > 1 ? ` (${number})` : "";
    const title =
      [...name]
        .slice(0, LONGEST_NAME - suffix.length)
        .join("")
        .trim() + suffix;
    if (!taken.includes(title.toLowerCase())) return title;
  }
}

/** Keep a copy, under a name that no other has, and return its id. */
export function saveAgent(agent) {
  const id = newId();
  remember(AGENTS + id, packed({ ...agent, name: unusedName(plainName(agent.name)) }));
  return id;
}

/** Why a stored agent cannot play, if it cannot. */
export function faultOf({ format, feature_version, name, values }) {
  if (format > FORMAT) return "A newer version of this page saved it.";
  if (format !== FORMAT || typeof name !== "string") return "Its data is damaged.";
  if (feature_version !== header.feature_version) return "It was trained on other features.";
  return fits(values) ? null : "Its data is damaged.";
}

function read(id) {
  const stored = recall(AGENTS + id, {});
  const fault = faultOf(stored);
  if (fault) return { id, fault };
  return { id, ...newAgent(stored), name: plainName(stored.name), lasts: isLasting(AGENTS + id) };
}

export function loadAgent(id) {
  const agent = read(id);
  return agent.fault ? null : agent;
}

/**
 * The oldest first. Those that cannot be read stay until they are removed.
 *
 * Each of the others has a `title` of its own, since an earlier page let agents share a name.
 */
export function listAgents() {
  const [readable, unreadable] = [[], []];
  for (const agent of keysUnder(AGENTS).sort().map(read)) {
    if (agent.fault) unreadable.push(agent);
    else readable.push({ ...agent, title: unusedName(agent.name, readable) });
  }
  return { readable, unreadable };
}

export const removeAgent = (id) => forget(AGENTS + id);

/** The name and the content of a file that `--model` reads. */
export function modelFile({ name, episodes, players, table }) {
  const rows = rounded(table).map((pair, state) => [regions[state], pair.map((value) => [value])]);
  const training = { learner: "qlearning", name, episodes, players };
  const model = { ...header, training, coefficients: Object.fromEntries(rows) };
  return [`${fileStem(header.game, name)}.model`, new Blob([JSON.stringify(model)])];
}

/** The agent in a file from this page, or from `botsys train --learner qlearning`. */
export async function agentIn(file) {
  const refuse = (cause) => {
    throw new Error(`${plainName(file.name)} cannot be opened: ${cause}.`);
  };
  if (file.size > LARGEST_FILE) refuse("it is too large to be a Q-table");
  const model = await new Response(file).json().catch(() => refuse("it is no whole .model file"));
  if (model?.game !== header.game || model.trainer !== header.trainer) {
    refuse(`it is no ${header.trainer} model of ${header.game}`);
  }
  if (model.format !== header.format || model.feature_version !== header.feature_version) {
    refuse("it is of another version than this page reads");
  }
  const values = regions.map((region) => [model.coefficients?.[region]].flat(2));
  if (!fits(values)) refuse("its values are damaged");
  const { name, episodes, players } = model.training ?? {};
  const title = typeof name === "string" ? name : file.name.replace(/\.model$/, "");
  return newAgent({ name: plainName(title), episodes, players, values });
}
