// A boardgame.io game as plain rules.
//
// A state is that library's `{G, ctx, plugins}`, as its server or a client holds it. Where several
// players are active, `playerID` may say which of them is asked first. A move is its name and its
// arguments in one list, such as ["drop", 3] or ["events.endTurn"].

import { standingOf } from "./gameover.mjs";
import { moveOf, quietly, reducerOf } from "./reducer.mjs";
import { Random } from "./random.mjs";
import { deepCopy, stateAfter } from "./rules.mjs";

export { actionOf } from "./reducer.mjs";

const SURVEYED_MOVES = 2000;
const TRIED_AT_ONCE = 12;

export const isBoardgame = (game) =>
  typeof game === "object" && ["moves", "phases", "turn"].some((part) => game?.[part]);

/** Whether a `playerView` hands back its `part` unread, as the library's default does. */
function showsAll(playerView, part, players) {
  const { proxy: unreadable, revoke } = Proxy.revocable({}, {});
  revoke();
  const shown = (playerID) =>
    playerView({ G: unreadable, ctx: null, [part]: unreadable, playerID });
  try {
    return !playerView || seatsFrom(0, players).every((id) => shown(id) === unreadable);
  } catch {
    return false;
  }
}

const seatsFrom = (first, players) =>
  Array.from({ length: players }, (_, after) => String((first + after) % players));

/** A client's state has been through `playerView`, which also takes out the seed. */
const isFiltered = ({ plugins }) => plugins?.random !== undefined && !plugins.random.data;

/** `library` is the module "boardgame.io/internal". */
export function rulesOf(authored, library) {
  const { game, kept, reduced, isValid, seemsValid } = reducerOf(authored, library);
  const { ai, plugins } = game;
  if (typeof ai?.enumerate !== "function") {
    throw new TypeError(
      "a boardgame.io game needs `ai: { enumerate: (G, ctx, playerID) => [{ move, args }, ...] }`",
    );
  }
  const fewest = game.minPlayers ?? Math.min(2, game.maxPlayers ?? 2);
  const most = game.maxPlayers ?? Math.max(2, fewest);
  const hidesNothing =
    showsAll(game.playerView, "G", most) &&
    plugins.every(({ playerView }) => showsAll(playerView, "data", most));

  /** Moves that `enumerate` has listed when they were invalid, by name. Only those are tried. */
  const doubtful = new Set();

  function validMoves(state, playerID) {
    const { G, ctx, refused } = state;
    const listed = (ai.enumerate(G, ctx, playerID) ?? []).map(moveOf);
    if (refused?.length === 0 && !doubtful.size) return listed;
    // A state that a caller brought has no `refused`. Its answer must be valid, so all are tried.
    const isOffered = (move) =>
      !refused?.includes(JSON.stringify(move)) &&
      (refused
        ? !doubtful.has(move[0]) || seemsValid(state, move, playerID)
        : isValid(state, move, playerID));
    const offered = listed.filter(isOffered);
    return !offered.length && isFiltered(state) ? listed : offered;
  }

  function findDecision(state) {
    const { activePlayers: active, currentPlayer, numPlayers, phase } = state.ctx;
    const inTurn = active && seatsFrom(Number(state.playerID ?? currentPlayer), numPlayers);
    const players = active ? inTurn.filter((id) => id in active) : [currentPlayer];
    for (const playerID of players) {
      const moves = validMoves(state, playerID);
      const name = [phase, active?.[playerID]].filter(Boolean).join(" ") || "move";
      if (moves.length) return [Number(playerID), { kind: "choice", name, moves }];
    }
    throw new Error(
      `the game is not over, but \`ai.enumerate\` lists no valid move for player ` +
        `${players.join(" or ")} in turn ${state.ctx.turn}${phase ? ` of phase "${phase}"` : ""}`,
    );
  }

  const decisions = new WeakMap();
  function decision(state) {
    if (state.ctx.gameover !== undefined) return null;
    if (!decisions.has(state)) decisions.set(state, findDecision(state));
    return decisions.get(state);
  }

  function deal({ length: numPlayers }, rng, houseRules = ai.houseRules) {
    const seeded = { ...game, seed: rng.getrandbits(48) };
    const setupData = ai.houseRules && houseRules;
    return kept(library.InitializeGame({ game: seeded, numPlayers, setupData }));
  }

  /** Active players move in rotation. After a refused move, the same one is asked again. */
  function apply(state, move, rng) {
    const [seat] = decision(state);
    const after = reduced(state, move, String(seat), rng);
    if (!after) return kept(state, String(seat), [...(state.refused ?? []), JSON.stringify(move)]);
    return kept(after, String((seat + 1) % after.ctx.numPlayers));
  }

  /** What a client of this player is sent. */
  function shown(state, playerID) {
    const { G, ctx } = state;
    const isWhole = !hidesNothing && !isFiltered(state);
    const own = {};
    for (const { name, playerView } of plugins) {
      const data = state.plugins?.[name]?.data;
      own[name] = isWhole && playerView ? playerView({ G, ctx, game, data, playerID }) : data;
    }
    return [isWhole ? game.playerView({ G, ctx, playerID }) : G, own];
  }

  function observe(state, seat) {
    const [G, own] = shown(state, String(seat));
    if (ai.observe) return ai.observe(G, state.ctx, String(seat));
    const { currentPlayer, phase, turn, numMoves = 0, activePlayers } = state.ctx;
    const fields = G?.constructor === Object && !("ctx" in G || "plugins" in G) ? G : { G };
    const view = { ...fields, ctx: { currentPlayer, phase, turn, numMoves, activePlayers } };
    return plugins.length ? { ...view, plugins: own } : view;
  }

  function resample(state, seat, rng) {
    const G = deepCopy(state.G);
    const dealt = stateAfter("resample", ai.resample(G, state.ctx, String(seat), rng), G);
    return kept({ ...state, G: dealt }, state.playerID, state.refused);
  }

  function score({ G, ctx }, seat) {
    if (seat >= ctx.numPlayers) return NaN;
    if (ai.score) return ai.score(G, ctx, String(seat));
    return ctx.gameover === undefined ? 0 : standingOf(ctx, true).scores[seat];
  }

  /** Trying every move in every position would make look-ahead many times slower. */
  function findDoubtfulMoves() {
    const rng = new Random(0);
    const newGame = () => deal(Array(rng.randint(fewest, most)), rng);
    for (let state = newGame(), left = SURVEYED_MOVES; left > 0; left--) {
      const [seat, { moves }] = decision(state);
      for (const move of rng.sample(moves, Math.min(moves.length, TRIED_AT_ONCE))) {
        if (!isValid(state, move, String(seat))) doubtful.add(move[0]);
        left--;
      }
      state = apply(state, rng.choice(moves), rng);
      if (state.ctx.gameover !== undefined) state = newGame();
    }
  }
  quietly(findDoubtfulMoves);

  const strategyOf = (choose) => (state, seat, _, rng) =>
    moveOf(choose(state.G, state.ctx, String(seat), rng));
  const strategies = Object.entries(ai.strategies ?? {});
  return {
    deal,
    decision,
    apply,
    score,
    observe,
    resample: ai.resample && resample,
    winners: ({ ctx }) => standingOf(ctx, !ai.score).winners,
    clone: (state) => state, // No function changes one.
    // A move's arguments may be secret, as a sealed bid is.
    announce: (state, seat, move) => (hidesNothing ? null : `chooses ${move[0]}`),
    name: game.name === "default" ? undefined : game.name,
    version: ai.version,
    players: [fewest, most],
    perfectInformation: hidesNothing,
    goal: ai.goal,
    rulesText: ai.rulesText,
    teams: ai.teams,
    houseRules: ai.houseRules,
    strategies: Object.fromEntries(strategies.map(([name, own]) => [name, strategyOf(own)])),
  };
}
