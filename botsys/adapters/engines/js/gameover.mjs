// boardgame.io leaves the form of `ctx.gameover` to each game. These are the usual ones.

/**
 * Each seat's `scores`, and the `winners` or null. If `mustSay`, a form that gives neither is an
 * error.
 */
export function standingOf({ gameover, numPlayers }, mustSay) {
  const seats = [...Array(numPlayers).keys()];
  /** The seats that an ID or a list of IDs names, or null if it is neither. */
  const named = (ids) => {
    const own = [ids].flat().map((id) => seats.findIndex((seat) => String(seat) === String(id)));
    return own.includes(-1) ? null : own;
  };
  const { winner, winners: several, loser, draw, scores, score } = Object(gameover);
  const losers = named(loser);
  const winners =
    named(winner ?? several ?? gameover) ??
    (losers && seats.filter((seat) => !losers.includes(seat)));
  const points = scores ?? score;
  if (points !== undefined) {
    return {
      scores: seats.map((seat) => (Object(points) === points ? points[seat] : points)),
      winners,
    };
  }
  if (mustSay && !winners && !draw && winner !== null) {
    throw new TypeError(
      `cannot tell who won from ${JSON.stringify(gameover)}; end the game with ` +
        "{ winner: playerID }, { draw: true } or { scores }, " +
        "or define `ai.score(G, ctx, playerID)`",
    );
  }
  return { scores: seats.map((seat) => Number(winners?.includes(seat) ?? 0)), winners };
}
