// From a state of the game's own to a bot's move, as `act` in engine/answer.py.

import { seatsIn } from "../../adapters/engines/js/rules.mjs";
import { NO_MODEL } from "./bots.js";
import { moveEncoder, namesAlone, viewEncoder } from "./encoder/encoders.js";
import { refuse } from "./errors.js";
import { nextPick } from "./kinds.js";
import { deriveSeed, draw } from "./luck.js";
import { byOption, checkView, seedOf } from "./requests.js";
import { checked, isObject } from "./schema.js";
import { ActorBot, ResultBot, ValueBot } from "./search/instant.js";
import { Lookahead } from "./search/lookahead.js";
import { MctsBot, SearchBot } from "./search/planning.js";
import { SpielLookahead } from "./search/spiel.js";
import { firstDifference } from "./vectors.js";

const OPTIONS = {
  type: "object",
  additionalProperties: false,
  properties: {
    seed: {},
    deadlineMs: { type: "number", minimum: 0 },
    numPlayers: { type: "integer" },
  },
};

export const kinds = { ActorBot, MctsBot, ResultBot, SearchBot, ValueBot };

/** A module's namespace stands for the game that it exports. */
function checkedRules(given, { isOpen, hasObserve, looksAhead, actions }) {
  const rules = given?.decision ? given : Object.values(given ?? {}).find((each) => each?.decision);
  if (!rules) {
    const hint = given?.ai ? "; for a boardgame.io game, use boardgame.mjs" : "";
    refuse("rules", `give the game's plain rules module, which has \`decision\`${hint}`);
  }
  const needs = {
    observe: hasObserve && !rules.perfectInformation,
    apply: looksAhead,
    score: looksAhead,
    resample: looksAhead && !isOpen,
    moveNumber: actions,
  };
  for (const [name, isNeeded] of Object.entries(needs)) {
    if (isNeeded && !rules[name]) refuse("rules", `the bot needs the game's \`${name}\``);
  }
  return rules;
}

function pickAll(bot, look, position, key, deadline) {
  const picks = [];
  let [source, wasLate] = [NO_MODEL, false];
  const isLate = () => (wasLate ||= performance.now() >= deadline);
  while (position.menu) {
    const luck = look.luckAt(position, key);
    const pick = look.pick(bot, position, luck);
    const chances = bot.probabilities({ ...pick, origin: { ...pick.origin, isLate } });
    const choice = draw(chances, luck, position.seat);
    picks.push({ option: pick.options[choice], probabilities: byOption(pick.options, chances) });
    source = bot.source(pick.topic, true);
    Object.assign(position, nextPick(position.decision, [...position.chosen, choice]));
  }
  const [action, probabilities] = [look.action(position), picks[0]?.probabilities ?? {}];
  return { action, probabilities, ...source, picks, cut_short: wasLate };
}

/** What the module does with a game's rules and encoders. `data.rules` describes those. */
export function open({ rules: facts, topics, schemas, features }) {
  const { view, moves = [], actions } = facts;
  const encodeView = view ? viewEncoder(view) : (tensor, { seat }) => [...tensor, seat];
  const moveEncoders = moves.map((each) => each && moveEncoder(each));
  const movesOf = (topic) => moveEncoders[topic] ?? namesAlone;
  const game = { ...facts, topics, features, encodeView, movesOf };
  const lookIn = (rules) =>
    new (actions ? SpielLookahead : Lookahead)(checkedRules(rules, facts), game);

  /** The rules are checked here, once, and not in the positions that a bot looks ahead to. */
  function startIn(look, state, told) {
    const sizes = [game.players[0], game.players.at(-1)];
    const players = told ?? seatsIn(look.rules, state, sizes, game.usualPlayers);
    if (!game.players.includes(players)) {
      refuse("options.numPlayers", `the game takes ${game.players.join(" or ")}, not ${players}`);
    }
    const asked = look.rules.decision(state);
    if (!asked) refuse("state", "the game is over, so there is nothing to decide");
    if (!(Number.isInteger(asked[0]) && asked[0] >= 0 && asked[0] < players)) {
      refuse("rules.decision", `it must give [seat, decision], with a seat below ${players}`);
    }
    const { properties, $defs } = schemas.view;
    checked(properties.decision, asked[1], "rules.decision", $defs);
    if (view) checkView(look.view(state, asked[0]), view, "rules.observe");
    return look.start(state, players);
  }

  function answer(bot, rules, state, options = {}) {
    if (!isObject(options)) refuse("options", "give an object, such as { seed: 7 }");
    const given = options.deadlineMs === Infinity ? { ...options, deadlineMs: null } : options;
    const { seed, deadlineMs = Infinity, numPlayers } = checked(OPTIONS, given, "options");
    const deadline = performance.now() + deadlineMs;
    const [look, key] = [lookIn(rules), deriveSeed(`act ${seedOf(seed)}`)];
    return look.seeded(() => pickAll(bot, look, startIn(look, state, numPlayers), key, deadline));
  }

  return {
    game,
    answer,
    firstDifference(rules, vectors, bot) {
      const look = lookIn(rules);
      return look.seeded(() => firstDifference(look, vectors, bot));
    },
  };
}
