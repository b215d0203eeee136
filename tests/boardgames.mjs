// Small boardgame.io games, each played through the adapter. It prints what came of them.

import { Client } from "boardgame.io/client";
import { INVALID_MOVE } from "boardgame.io/core";
import * as library from "boardgame.io/internal";
import { PluginPlayer } from "boardgame.io/plugins";

import { actionOf, rulesOf } from "../../botsys/adapters/engines/js/boardgame.mjs";
import { Random } from "../../botsys/adapters/engines/js/random.mjs";
import { Caravan } from "./caravan.js";

console.error = () => {};
const adapted = (game) => rulesOf(game, library);
const dealt = (rules, players = 2, key = 1) => rules.deal(Array(players).fill({}), new Random(key));
const movesIn = (rules, state) => rules.decision(state)[1].moves;
const only = (move) => ({ enumerate: () => [{ move }] });
const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);
let reductions = 0;
const caravan = rulesOf(Caravan, {
  ...library,
  CreateGameReducer(options) {
    const reducer = library.CreateGameReducer(options);
    return (state, action) => (reductions++, reducer(state, action));
  },
});

/** At each move, the adapter offers just what a client's reducer takes, with the same result. */
function besideAClient(numPlayers) {
  const [rules, rng] = [caravan, new Random(numPlayers)];
  const { store, reducer } = Client({ game: Caravan, numPlayers, debug: false });
  const [found, names] = [{ differences: 0, refused: 0, remembered: 0 }, new Set()];
  let state = store.getState();
  for (let asked; (asked = rules.decision(state));) {
    const [playerID, real] = [String(asked[0]), store.getState()];
    const listed = Caravan.ai.enumerate(real.G, real.ctx, playerID).map((m) => [m.move, ...m.args]);
    const tried = (move) => reducer(structuredClone(real), actionOf(move, playerID));
    const valid = listed.filter((move) => !tried(move).transients);
    const [move, before] = [rng.choice(valid), JSON.stringify(state)];
    const [reduced, next] = [reductions, rules.apply(state, move, rng)];
    found.remembered += reductions === reduced;
    found.differences += JSON.stringify(state) !== before;
    store.dispatch(actionOf(move, playerID));
    const { G, ctx } = store.getState();
    found.differences += !same([asked[1].moves, next.G, next.ctx], [valid, G, ctx]);
    found.refused += listed.length - valid.length;
    names.add(asked[1].name);
    state = next;
  }
  const scores = Object.keys(state.G.bids).map((id) => rules.score(state, Number(id)));
  return { ...found, names: [...names], scores, gameover: store.getState().ctx.gameover };
}

function dice() {
  const game = {
    seed: "fixed",
    setup: ({ random }) => ({ throws: [random.Number()] }),
    moves: { roll: ({ G, random }) => void G.throws.push(random.Number(), random.Number()) },
    ai: { enumerate: () => [{ move: "roll" }, { event: "endTurn" }] },
    endIf: ({ ctx }) => ctx.turn > 3 && { draw: true },
  };
  const rules = adapted(game);
  const rolled = (key) => rules.apply(dealt(rules, 2, key), ["roll"], new Random(key));
  return {
    throws: [1, 1, 2].map((key) => rolled(key).G.throws),
    state: JSON.stringify(rolled(1)),
    next: rules.decision(rules.apply(rolled(1), ["events.endTurn"], new Random(1)))[0],
    // A client fills in a `playerView`, which hides nothing.
    isOpen: [rules, Client({ game, debug: false }) && adapted(game)].map(
      (r) => r.perfectInformation,
    ),
  };
}

function secretPlugin() {
  const playerView = (players, id) => ({ [id]: players[id] });
  const rules = adapted({
    plugins: [PluginPlayer({ setup: (id) => `card ${id}`, playerView })],
    moves: { swap: ({ player }) => void player.set("swapped") },
    ai: only("swap"),
  });
  const first = dealt(rules);
  const states = [rules.apply(first, ["swap"], new Random(0)), first];
  const seen = states.map((state) => rules.observe(state, 0).plugins.player.players);
  return { seen, isOpen: rules.perfectInformation };
}

/** Random play never meets the position in which `jump` is invalid. */
function rarelyInvalid() {
  const rules = adapted({
    setup: () => ({ isStuck: false }),
    moves: {
      stick: () => ({ isStuck: true }),
      walk() {},
      jump: ({ G }) => (G.isStuck ? INVALID_MOVE : G),
    },
    ai: { enumerate: () => [{ move: "jump" }, { move: "walk" }] },
  });
  const stuck = rules.apply(dealt(rules), ["stick"], new Random(0));
  const { G, ctx } = stuck;
  return [rules.apply(stuck, ["jump"], new Random(0)), { G, ctx }].map((s) => movesIn(rules, s));
}

/** The same move from the same `ctx` goes on in three ways, by what G holds. */
function detours() {
  const rules = adapted({
    setup: () => ({ way: "plain", drawn: null }),
    moves: {
      go({ G, ctx, random }) {
        if (G.way === "lucky") G.drawn = random.Number();
        if (G.way === "reversed") ctx.playOrder.reverse();
      },
    },
    turn: { maxMoves: 1 },
    ai: only("go"),
  });
  return ["plain", "lucky", "lucky", "reversed", "plain"].map((way, key) => {
    const { G, ctx } = rules.apply({ ...dealt(rules), G: { way } }, ["go"], new Random(key));
    return [G.drawn ?? null, ctx.playOrder.join("")];
  });
}

function ending(gameover) {
  const [rules, state] = [caravan, { G: {}, ctx: { numPlayers: 3, gameover } }];
  try {
    return [[0, 1, 2].map((seat) => rules.score(state, seat)), rules.winners(state)];
  } catch (error) {
    return error.message;
  }
}

const endings = [{ winner: "1" }, { winners: [0, 2] }, "0", { loser: "0" }, { draw: true }];
endings.push({ scores: [3, 1, 3], winner: "2" }, { score: 4 }, { winner: "Red" });

console.log(
  JSON.stringify({
    caravan: [2, 3, 4].map(besideAClient),
    dice: dice(),
    detours: detours(),
    plugin: secretPlugin(),
    rarelyInvalid: rarelyInvalid(),
    endings: endings.map(ending),
  }),
);
