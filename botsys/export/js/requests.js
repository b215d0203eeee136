// From a request to its answer, as in bots/decider.py.

import { route } from "./bots.js";
import { asJson } from "./encoder/data.js";
import { refuse } from "./errors.js";
import { decisionOf, nextPick } from "./kinds.js";
import { deriveSeed, draw, mix, randomSeed } from "./luck.js";
import { checked, isEmpty, isObject } from "./schema.js";
import { checkFeatures } from "./value.js";

const SEED = { type: "integer", minimum: -(2 ** 63), exclusiveMaximum: 2 ** 64 };

export const seedOf = (given) =>
  BigInt.asUintN(64, BigInt(checked(SEED, given ?? randomSeed(), "seed")));

export const byOption = (options, chances) =>
  Object.fromEntries(options.map((option, at) => [option, chances[at]]));

/** Refuse a view that lacks a field which all views have. It may be misspelt. */
export function checkView(view, { required }, field) {
  const lacking = required.filter((name) => !(isObject(view) && name in view));
  if (lacking.length) refuse(field, `the view must be an object that has ${lacking.join(", ")}`);
}

/** A request's parts. It may be the route's body, or only what that holds under `key`. */
export function opened(request, options, key, gameName) {
  if (!isObject(options)) refuse("options", "give an object, such as { seed: 7 }");
  const parts = isObject(request) ? request : { [key]: request };
  const { game, seed, rules, bot, deadline_ms, ...rest } = { ...parts, ...options };
  const { [key]: held = rest, ...unknown } = rest;
  for (const extra of held === rest ? [] : Object.keys(unknown)) refuse(extra, "unknown key");
  for (const extra of Object.keys(options)) if (extra in rest) refuse(extra, "unknown option");
  if (String(game || gameName).toLowerCase() !== gameName.toLowerCase()) {
    refuse("game", `this module plays ${gameName}, not ${game}`);
  }
  return { held, rules, bot, seed: seedOf(seed) };
}

/** For a game with a form of state of its own, which its script reads. */
export function ownStates({ schemas, topics, options, playersAt }, script, checkedRules) {
  const usualRules = checkedRules();
  function checkedState(given, field) {
    const state = checked(schemas.state, given, field);
    const fault = script.fault(state);
    return fault ? refuse(field, fault) : state;
  }
  function pickIn(state, rules) {
    const features = script.observe(state, rules);
    const topic = topics[script.topic(features)];
    return { topic, features, options, players: features[playersAt] };
  }
  return {
    observe: (state, rules) => script.observe(checkedState(state, "state"), checkedRules(rules)),
    quick: (bot, state, rules = usualRules) => bot.probabilities(pickIn(state, rules)),
    answer(bot, given, field, rules, seed, place) {
      const pick = pickIn(checkedState(given, field), rules);
      const chances = bot.probabilities(pick);
      const action = options[draw(chances, seed, place)];
      return {
        action,
        probabilities: byOption(options, chances),
        ...bot.source(pick.topic, false),
      };
    },
  };
}

const without = (state, key) =>
  Object.fromEntries(Object.entries(state).filter(([k]) => k !== key));

/** For any other game: a state is a decision, with features or a view. `encoded` has encoders. */
export function genericStates({ game, schemas, trainers, features: names, wholeState }, encoded) {
  const notOwn = () => refuse("", `${game} has no state of its own here; give \`decide\` features`);

  function fromFeatures(given, field) {
    const { features, decision: topic } = checked(schemas.state, given, field);
    const trainer = route(trainers, topic);
    if (trainer?.isReserved) {
      refuse(`${field}.decision`, `${trainer.name} takes that name for itself`);
    }
    if (trainer || names.length) {
      checkFeatures(features, trainer?.features ?? names, trainer?.name ?? "the game", field);
    }
    return { features, topic };
  }

  function fromView(given, field) {
    if (!encoded?.view) refuse(field, `${game} has no encoder of views; give \`features\``);
    const { decision: topic, seat, num_players, view: own } = checked(schemas.view, given, field);
    const [view, players] = [asJson(own), num_players ?? encoded.usualPlayers];
    if (!encoded.players.includes(players)) {
      refuse(field, `${game} takes ${encoded.players.join(" or ")} players, not ${players}`);
    }
    if (seat >= players || (seat === null && encoded.view.seats)) {
      refuse(field, `seat: give the seat that is to decide, from 0 to ${players - 1}`);
    }
    checkView(view, encoded.view, field);
    const viewer = { seat: seat ?? 0, players };
    const encodeMoves = encoded.movesOf(encoded.trainers.indexOf(route(encoded.trainers, topic)));
    const moves = topic.moves && encodeMoves(topic.moves, view, viewer);
    return { features: encoded.encodeView(view, viewer), topic, moves };
  }

  /** A client may have one class for all forms, and send the others' fields empty. */
  function read(given, field) {
    if (!isObject(given)) return fromFeatures(given, field);
    if (wholeState && wholeState in given) {
      if (given.decision && isEmpty(given[wholeState]))
        return read(without(given, wholeState), field);
      refuse(`${field}.${wholeState}`, "`decide` has no rules; give them and the state to `act`");
    }
    const hasView = (given.view ?? null) !== null;
    const other = hasView ? "features" : "view";
    const own = isEmpty(given[other] ?? null) ? without(given, other) : given;
    return (hasView ? fromView : fromFeatures)(own, field);
  }

  return {
    observe: notOwn,
    quick: notOwn,
    answer(bot, given, stateField, rules, seed, place) {
      const { features, topic, moves } = read(given, stateField);
      const key = deriveSeed(`answer ${(seed << 16n) | BigInt(place)}`);
      const [field, picks] = [`${stateField}.decision`, []];
      const decision = decisionOf(topic, field);
      let { chosen, menu } = nextPick(decision, []);
      while (menu) {
        const { options, rows } = moves ?? menu;
        const chances = bot.probabilities({ topic, features, options, rows, field });
        const choice = draw(chances, mix(key, chosen.length), 0);
        picks.push({ option: options[choice], probabilities: byOption(options, chances) });
        ({ chosen, menu } = nextPick(decision, [...chosen, choice]));
      }
      const forced = () => byOption((moves ?? decision.menu([]))?.options ?? [], [1]);
      const probabilities = picks[0]?.probabilities ?? forced();
      return { action: decision.action(chosen), probabilities, ...bot.source(topic, false), picks };
    },
  };
}
