// All that an exported module offers, made from its data.

import { RandomBot, RuleBot, TrainedBot, Weakened } from "./bots.js";
import { refuse } from "./errors.js";
import { compiled, unpacked } from "./formula.js";
import { loadModel } from "./models.js";
import { genericStates, opened, ownStates } from "./requests.js";
import { checked } from "./schema.js";
import { valueOf } from "./value.js";

function setsIn(data) {
  const tables = data.tables.map(unpacked);
  const formulas = data.formulas.map((formula) => compiled(formula, tables));
  const load = (model) => loadModel(model, formulas);
  return data.sets.map(({ version, policies, companions, critic }) => ({
    version,
    policies: policies.map(load),
    companions: new Map(companions.map(([policy, model]) => [policy, load(model)])),
    critic: critic && load(critic),
  }));
}

function levelIn({ bot, inPlay, fromFeatures }, setting) {
  if (!/^(\d\d?|100)$/.test(setting)) {
    refuse("bot", "~level needs a whole number from 0 to 100, as in level:55");
  }
  const n = Number(setting);
  const handicap = ({ players, slacks, lapses, habit }) => [players, [slacks[n], lapses[n], habit]];
  const handicaps = {
    inPlay: inPlay.map(handicap),
    fromFeatures: (fromFeatures ?? inPlay).map(handicap),
  };
  return n === 100 ? bot : { kind: "Weakened", bot, ...handicaps };
}

/** `script` is the game's own, if it has one. `acting` is acting.js, if the game can be ported. */
export function open(data, script, acting) {
  const kinds = { RandomBot, RuleBot, TrainedBot, Weakened, ...acting?.kinds };
  const context = { sets: setsIn(data), script, settings: data.settings, make };
  const names = data.bots.map(({ name }) => name);
  const ported = acting?.open(data);
  const states = script.observe
    ? ownStates(data, script, checkedRules)
    : genericStates(data, ported?.game);

  function make(definition) {
    return new kinds[definition.kind](definition, context);
  }

  function checkedRules(rules) {
    if (data.schemas.rules) return checked(data.schemas.rules, rules ?? {}, "rules");
    if (Object.keys(rules ?? {}).length) refuse("rules", `${data.game} has no house rules to set`);
  }

  const withRules = () =>
    ported ?? refuse("", `${data.game} has no plain rules to act by; ask \`decide\``);

  function definitionOf(spec) {
    const plain = String(spec).trim().replace(/^~/, "").toLowerCase();
    if (names.includes(plain)) return data.bots[names.indexOf(plain)];
    const [, name, setting] = plain.match(/^([^:]*):?(.*)$/s);
    const found = data.bots[names.indexOf(name)];
    if (!found && name === "level" && data.dial)
      return { ...levelIn(data.dial, setting), name: plain };
    if (!found) refuse("bot", `unknown bot ${plain}; this module has ~${names.join(", ~")}`);
    if (!found.settings) refuse("bot", `~${name} takes no setting`);
    const settings = [checked({ type: "number" }, setting, `bot: ~${name}'s setting`)];
    return { ...found, name: plain, settings };
  }

  function bot(spec = names[0]) {
    const definition = definitionOf(spec);
    const player = make(definition);
    function answerer(request, options, key) {
      const { held, rules, seed, bot: other } = opened(request, options, key, data.game);
      const [own, house] = [other ? make(definitionOf(other)) : player, checkedRules(rules)];
      return [held, (state, field, place) => states.answer(own, state, field, house, seed, place)];
    }
    function decide(request, options = {}) {
      const [state, answer] = answerer(request, options, "state");
      return answer(state, "state", 0);
    }
    const answer = (rules, state, options) =>
      script.observe
        ? decide({ state, seed: options?.seed })
        : withRules().answer(player, rules, state, options);
    return {
      name: definition.name,
      act: (rules, state, options) => answer(rules, state, options).action,
      answer,
      decide,
      decideBatch(request, options = {}) {
        const [held, answer] = answerer(request, options, "states");
        if (!Array.isArray(held)) refuse("states", "it must be a list");
        return { decisions: Array.from(held, (state, at) => answer(state, `states.${at}`, at)) };
      },
      probabilities: (state, rules) => states.quick(player, state, rules),
      value(position) {
        if (player.set?.critic) return valueOf(player.set.critic, position, data);
        const cause = "`decide` needs none, and only training with --playouts 0 makes one";
        return refuse("", `~${definition.name} has no value model: ${cause}`);
      },
    };
  }

  const firstDifference = (rules, vectors) => withRules().firstDifference(rules, vectors, bot);
  const about = { game: data.game, features: data.features, bots: names };
  return { ...bot(), ...about, bot, firstDifference, observe: states.observe };
}
