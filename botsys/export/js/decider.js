// From a request to its answer, as in bots/decider.py.

import { refuse } from "./errors.js";
import { compiled, unpacked } from "./formula.js";
import { KINDS } from "./kinds.js";
import { deriveSeed, draw, mix, randomSeed } from "./luck.js";
import { loadModel } from "./models.js";
import { randomPlayer, route, rulePlayer, trainedPlayer } from "./players.js";
import { checked, isEmpty, isObject } from "./schema.js";
import { checkFeatures, valueOf } from "./value.js";

const SEED = { type: "integer", minimum: -(2 ** 63), exclusiveMaximum: 2 ** 64 };

const byOption = (options, chances) => Object.fromEntries(options.map((o, at) => [o, chances[at]]));

/** A request's parts. It may be the route's body, or only what that holds under `key`. */
function opened(request, options, key, gameName) {
  if (!isObject(options)) refuse("options", "give an object, such as { seed: 7 }");
  const parts = isObject(request) ? request : { [key]: request };
  const { game, seed, rules, bot, deadline_ms, ...rest } = { ...parts, ...options };
  const { [key]: held = rest, ...unknown } = rest;
  for (const extra of held === rest ? [] : Object.keys(unknown)) refuse(extra, "unknown key");
  for (const extra of Object.keys(options)) if (extra in rest) refuse(extra, "unknown option");
  if (String(game || gameName).toLowerCase() !== gameName.toLowerCase()) {
    refuse("game", `this module plays ${gameName}, not ${game}`);
  }
  const luck = BigInt.asUintN(64, BigInt(checked(SEED, seed ?? randomSeed(), "seed")));
  return { held, rules, bot, seed: luck };
}

/** For a game with a form of state of its own, which its script reads. */
function ownStates({ schemas, topics, options }, script, checkedRules) {
  const [menu, usualRules] = [{ options }, checkedRules()];
  function checkedState(given, field) {
    const state = checked(schemas.state, given, field);
    const fault = script.fault(state);
    return fault ? refuse(field, fault) : state;
  }
  return {
    observe: (state, rules) => script.observe(checkedState(state, "state"), checkedRules(rules)),
    quick(player) {
      const byTopic = topics.map(player);
      return (state, rules = usualRules) => {
        const features = script.observe(state, rules);
        return byTopic[script.topic(features)].chances(features, menu);
      };
    },
    answer(player, given, field, rules, seed, place) {
      const features = script.observe(checkedState(given, field), rules);
      const { source, chances } = player(topics[script.topic(features)]);
      const own = chances(features, menu);
      const action = options[draw(own, seed, place)];
      return { action, probabilities: byOption(options, own), ...source };
    },
  };
}

/** For any other game: a state is features and a decision. */
function genericStates({ game, schemas, trainers, features: names, wholeState }) {
  const notOwn = () => refuse("", `${game} has no state of its own here; give \`decide\` features`);
  function checkedState(given, field) {
    if (wholeState && isObject(given) && wholeState in given) {
      const { [wholeState]: whole, ...rest } = given;
      if (given.decision && isEmpty(whole)) return checkedState(rest, field);
      refuse(`${field}.${wholeState}`, "this module has no rules; give `features` and `decision`");
    }
    const state = checked(schemas.state, given, field);
    const trainer = route(trainers, state.decision);
    if (trainer?.isReserved)
      refuse(`${field}.decision`, `${trainer.name} takes that name for itself`);
    if (trainer || names.length) {
      checkFeatures(state.features, trainer?.features ?? names, trainer?.name ?? "the game", field);
    }
    return state;
  }
  return {
    observe: notOwn,
    quick: () => notOwn,
    answer(player, given, stateField, rules, seed, place) {
      const { features, decision } = checkedState(given, stateField);
      const { source, chances } = player(decision);
      const key = deriveSeed(`answer ${(seed << 16n) | BigInt(place)}`);
      const [field, picks] = [`${stateField}.decision`, []];
      let made = 0;
      let forced;
      const pick = ({ options, rows }) => {
        const luck = mix(key, made++);
        if (options.length === 1) {
          forced ??= options;
          return 0;
        }
        const own = chances(features, { options, rows, field });
        const choice = draw(own, luck, 0);
        picks.push({ option: options[choice], probabilities: byOption(options, own) });
        return choice;
      };
      const action = KINDS[decision.kind](decision, pick, field);
      const probabilities = picks[0]?.probabilities ?? byOption(forced ?? [], [1]);
      return { action, probabilities, ...source, picks };
    },
  };
}

/** All that the module exports, from its data and the game's own script. */
export function open(data, script) {
  const tables = data.tables.map(unpacked);
  const formulas = data.formulas.map((formula) => compiled(formula, tables));
  const sets = data.sets.map(({ version, policies, critic }) => ({
    version,
    policies: policies.map((model) => loadModel(model, formulas)),
    critic: critic && loadModel(critic, formulas),
  }));
  const names = data.bots.map(({ name }) => name);
  const states = script.observe ? ownStates(data, script, checkedRules) : genericStates(data);

  function checkedRules(rules) {
    if (data.schemas.rules) return checked(data.schemas.rules, rules ?? {}, "rules");
    if (Object.keys(rules ?? {}).length) refuse("rules", `${data.game} has no house rules to set`);
  }

  function levelOf(setting) {
    if (!/^(\d\d?|100)$/.test(setting)) {
      refuse("bot", "~level needs a whole number from 0 to 100, as in level:55");
    }
    const [top, n] = [{ ...data.dial, name: `level:${setting}` }, Number(setting)];
    const handicaps = top.tables.map((t) => [t.players, [t.slacks[n], t.lapses[n], t.habit]]);
    return n === 100 ? top : { ...top, handicaps, guarded: true };
  }

  function definitionOf(spec) {
    const plain = String(spec).trim().replace(/^~/, "").toLowerCase();
    if (names.includes(plain)) return data.bots[names.indexOf(plain)];
    const [, name, setting] = plain.match(/^([^:]*):?(.*)$/s);
    const found = data.bots[names.indexOf(name)];
    if (!found && name === "level" && data.dial) return levelOf(setting);
    if (!found) refuse("bot", `unknown bot ${plain}; this module has ~${names.join(", ~")}`);
    if (!found.strategy) refuse("bot", `~${name} takes no setting`);
    const settings = [checked({ type: "number" }, setting, `bot: ~${name}'s setting`)];
    return { ...found, name: plain, settings };
  }

  function playerOf(definition) {
    const { set, strategy, settings } = definition;
    if (sets[set]) return trainedPlayer(definition, sets[set], script.isBlunder, data.playersAt);
    return strategy ? rulePlayer(script[strategy](...settings, refuse)) : randomPlayer;
  }

  function bot(spec = names[0]) {
    const definition = definitionOf(spec);
    const player = playerOf(definition);
    function answerer(request, options, key) {
      const { held, rules, seed, bot: other } = opened(request, options, key, data.game);
      const [own, house] = [other ? playerOf(definitionOf(other)) : player, checkedRules(rules)];
      return [held, (state, field, place) => states.answer(own, state, field, house, seed, place)];
    }
    return {
      name: definition.name,
      probabilities: states.quick(player),
      decide(request, options = {}) {
        const [state, answer] = answerer(request, options, "state");
        return answer(state, "state", 0);
      },
      decideBatch(request, options = {}) {
        const [held, answer] = answerer(request, options, "states");
        if (!Array.isArray(held)) refuse("states", "it must be a list");
        return { decisions: Array.from(held, (state, at) => answer(state, `states.${at}`, at)) };
      },
      value(position) {
        const critic = sets[definition.set]?.critic;
        if (critic) return valueOf(critic, position, data);
        const cause = "`decide` needs none, and only training with --playouts 0 makes one";
        return refuse("", `~${definition.name} has no value model: ${cause}`);
      },
    };
  }

  const { decide, decideBatch, value } = bot();
  const about = { game: data.game, features: data.features, bots: names };
  return { ...about, bot, decide, decideBatch, value, observe: states.observe };
}
