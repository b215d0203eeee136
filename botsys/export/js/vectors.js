// Replay the games of vectors.json by a port of the rules, and find where it first differs.

import { refuse } from "./errors.js";
import { OVER } from "./search/lookahead.js";

/** OpenSpiel's tensors have single precision. */
const TOLERANCE = 1e-6;

const shown = (value) => JSON.stringify(value) ?? "missing";
const unlike = (what, own, theirs) =>
  shown(own) !== shown(theirs) && `${what} is ${shown(own)}, and in Python ${shown(theirs)}`;

/** Of the first number that differs. `theirs` may leave zeros out, and `about` words a place. */
function unlikeNumbers(about, own, theirs) {
  const isApart = (at, wanted = theirs[at] ?? 0) =>
    !(Math.abs(own[at] - wanted) <= TOLERANCE * (1 + Math.abs(wanted)));
  const at = [...own.keys(), ...Object.keys(theirs)].find((place) => isApart(place));
  return at !== undefined && unlike(about(at), own[at], theirs[at] ?? 0);
}

function unlikePicks(look, position, step) {
  const { game } = look;
  const { features, options, rows } = look.encoded(position);
  const columns = game.moves?.[position.topic]?.features ?? [];
  const unlikeRow = (row, option) => {
    const about = (at) =>
      `in the option "${options[option]}", \`${columns[at] ?? `column ${at}`}\``;
    return unlikeNumbers(about, rows?.[option] ?? [], row);
  };
  const unlikeDeal = () => {
    const dealt = look.determinize(position, look.random(step.seed));
    const seen = look.features(dealt, (position.seat + 1) % position.players);
    const about = (at) => `after \`resample\`, the next seat's \`${game.features[at]}\``;
    return unlikeNumbers(about, seen, step.resampled);
  };
  const { kind, name } = game.topics[step.topic];
  const asked = `"${position.described.name}" (${position.described.kind})`;
  return (
    (position.topic !== step.topic &&
      `the decision is ${asked}, and in Python "${name}" (${kind})`) ||
    unlikeNumbers((at) => `in the view, \`${game.features[at]}\``, features, step.features) ||
    unlike("the list of options", options, step.options) ||
    step.rows?.map(unlikeRow).find(Boolean) ||
    (step.resampled && unlikeDeal())
  );
}

function unlikePositions(look, position, step) {
  const bySeat = (what) => (seat) => `seat ${seat}'s ${what}`;
  return (
    unlike("the seat to move", position.seat === OVER ? null : position.seat, step.seat) ||
    unlikeNumbers(bySeat("score"), look.scores(position), step.scores) ||
    (step.seat === null
      ? unlikeNumbers(bySeat("share of the win"), look.winShares(position), step.win_shares)
      : unlikePicks(look, position, step))
  );
}

/** Where `compare` first finds a difference in these games, and what that is. */
function replay(look, games, compare) {
  for (const [number, { players, seed, house_rules, steps }] of games.entries()) {
    const position = look.deal(players, seed, house_rules);
    let after = "`deal`";
    for (const [at, step] of steps.entries()) {
      const found = compare(position, step);
      if (found) return `games[${number}].steps[${at}], after ${after}: ${found}`;
      if (step.seat === null) break;
      look.advance(position, step.choice, step.seed);
      after = `seat ${step.seat} picks "${step.options[step.choice]}"`;
    }
  }
  return null;
}

/** The rules are compared throughout before any bot's move is, since a bot looks further on. */
export function firstDifference(look, vectors, bot) {
  if (!vectors?.games?.length) refuse("vectors", "give the parsed vectors.json of this export");
  function unlikeMoves({ state, players: numPlayers }, { seed, bots = {} }) {
    const before = shown(state);
    for (const [name, theirs] of Object.entries(bots)) {
      const { picks } = bot(name).answer(look.rules, state, { seed, numPlayers });
      if (shown(state) !== before)
        return "looking ahead changed the state; `clone` must copy it all";
      const own = picks.map(({ option }) => option);
      const found = unlike(`~${name}'s move`, own, theirs);
      if (found) return `${found}. Unless they are tied, the rules differ in a line that it tried`;
    }
  }
  return (
    replay(look, vectors.games, (position, step) => unlikePositions(look, position, step)) ??
    replay(look, vectors.games, unlikeMoves)
  );
}
