// Make and try the moves of a boardgame.io game.

import { FlowMemory, IGNORED, INVALID_MOVE } from "./flow.mjs";
import { Random } from "./random.mjs";
import { deepCopy } from "./rules.mjs";

const EVENT = "events.";
/** In characters of JSON. Copying a larger G takes longer than the library's reducer does. */
const LARGEST_COPIED = 8000;

/** What the library's reducer and its bots take for a move. */
export function actionOf([name, ...args], playerID) {
  const isEvent = name.startsWith(EVENT);
  const payload = { type: isEvent ? name.slice(EVENT.length) : name, args, playerID };
  return { type: isEvent ? "GAME_EVENT" : "MAKE_MOVE", payload };
}

/** From any of the forms that `ai.enumerate` may give. */
export function moveOf(entry) {
  if (Array.isArray(entry)) return entry;
  const { type, args = [] } = entry.payload ?? {
    type: entry.move ?? entry.event,
    args: entry.args,
  };
  if (typeof type !== "string") {
    throw new TypeError(`${JSON.stringify(entry)} is no move; give { move: "name", args: [] }`);
  }
  const isEvent = entry.type === "GAME_EVENT" || entry.event !== undefined;
  return [isEvent ? EVENT + type : type].concat(args);
}

/** The library logs each move that it refuses. */
export function quietly(run) {
  const { error } = console;
  console.error = () => {};
  try {
    return run();
  } finally {
    console.error = error;
  }
}

/** The `game` as the library has processed it, and functions of its states. */
export function reducerOf(authored, { CreateGameReducer, ProcessGameConfig }) {
  const [memory, trialLuck] = [new FlowMemory(), new Random()];
  const game = ProcessGameConfig({ ...memory.watched(authored), disableUndo: true });
  const reducer = CreateGameReducer({ game });
  let remembers;

  function pluginsOf(state) {
    const own = {};
    for (const { name } of game.plugins) own[name] = state.plugins?.[name] ?? { data: {} };
    return own;
  }

  /** Only the game's own plugins are kept, so a state never holds a seed. */
  function kept(state, playerID, refused = []) {
    return { G: state.G, ctx: state.ctx, plugins: pluginsOf(state), playerID, refused };
  }

  /** The library's next state, or null if it refuses the move. */
  function reduced(state, move, playerID, rng) {
    remembers ??= !game.plugins.length && String(JSON.stringify(state.G)).length < LARGEST_COPIED;
    if (!remembers) return reducedByLibrary(state, move, playerID, rng);
    const [[name, ...args], { place }] = [move, rng];
    const isMove = !name.startsWith(EVENT);
    const key = `${playerID} ${isMove ? name : JSON.stringify(move)}`;
    const known = memory.replayed(state, key, args);
    if (known) return known;
    rng.place = place; // The attempt may have drawn from it, as `Math.random`.
    const reduce = () => reducedByLibrary(state, move, playerID, rng);
    return memory.traced(state.ctx, key, isMove, reduce);
  }

  function reducedByLibrary(state, move, playerID, rng) {
    // The library counts moves in `ctx` in place, and plugins may change their data so.
    const [ctx, plugins] = deepCopy([state.ctx, pluginsOf(state)]);
    plugins.random = {
      data: {
        get seed() {
          return rng.getrandbits(48); // Only a move that throws dice draws from `rng`.
        },
      },
    };
    const after = reducer({ G: state.G, ctx, plugins, _stateID: 0 }, actionOf(move, playerID));
    return after.transients?.error ? null : after;
  }

  function isValid(state, move, playerID) {
    try {
      return quietly(() => reducedByLibrary(state, move, playerID, trialLuck.seed(0))) !== null;
    } catch {
      return true; // It may need a secret that this state lacks. If not, making it fails too.
    }
  }

  /** By the move's own function alone, which takes a small part of the reducer's time. */
  function seemsValid(state, move, playerID) {
    const [{ G, ctx }, [name, ...args]] = [state, move];
    const found = !game.plugins.length && game.flow.getMove(ctx, name, playerID);
    if (!found) return isValid(state, move, playerID);
    const context = { G: deepCopy(G), ctx, playerID, events: IGNORED, log: IGNORED };
    try {
      return (found.move ?? found)(context, ...args) !== INVALID_MOVE;
    } catch {
      return isValid(state, move, playerID); // It needs more of the library, such as `random`.
    }
  }

  return { game, kept, reduced, isValid, seemsValid };
}
