// Who can take a seat. A player is a function of a game and a seat: the chance that it banks.

import { stateFor } from "../js/rules.js";
import { loadAgent } from "./agents.js";
import { bot } from "./bot.mjs";
import facts from "./facts.json";

export const refusal = (status, cause) => Object.assign(new Error(cause), { status });

/** A bot's name, or `bot@ID` for a saved agent. */
export function playerOf(spec) {
  const [name, id] = spec.replace(/^~/, "").split("@");
  if (id) {
    const agent = loadAgent(id);
    if (!agent) throw refusal(404, "That agent is no longer in this browser.");
    return (game, seat) => agent.table.chance(game, seat);
  }
  if (!name.startsWith("level:") && !facts.bots.some((each) => each.name === `~${name}`)) {
    throw refusal(404, `This page has no ~${name}.`);
  }
  const { probabilities } = bot(name);
  return (game, seat) => probabilities(stateFor(game, seat), game.rules)[1];
}
