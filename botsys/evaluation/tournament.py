"""Seat any number of bots at tables that share their dice, and rate them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from openskill.models import PlackettLuce

from botsys.engine.bot import Bot
from botsys.engine.game import Game
from botsys.engine.luck import derive_seed
from botsys.engine.rules import Setup
from botsys.evaluation.estimates import Estimate, share_of
from botsys.evaluation.match import play_match
from botsys.evaluation.outcome import Outcome
from botsys.evaluation.seating import places_at
from botsys.support.arrays import Floats, Ints
from botsys.support.workers import Workers, in_process

MOST_TABLES = 200
RATED_GAMES = 10_000
STINTS = 20
"""In a game for scores, each table's games are split into this many parts, ranked by mean score.

Ranking single games would ignore the margins.
"""


@dataclass(frozen=True)
class Standing:
    entrant: int
    games: int
    win_share: Estimate
    """The mean over every place that the entrant filled, with ties split."""
    score: Estimate
    rating: float
    rating_sigma: float


@dataclass(frozen=True)
class Results:
    standings: list[Standing]
    """The best first, by what the game is played for."""
    cross_shares: Floats | None
    cross_scores: Floats | None
    """Heads-up only: the row's result against the column, NaN where the two did not meet."""
    stalled: int
    opened: int
    """How many tables began their games with random openings."""


def draw_tables(entrants: int, places: int, seed: int) -> Ints:
    """(tables, places): who meets whom. Every entrant takes the same number of seats.

    Every group meets if that takes few enough tables. If not, or if the entrants cannot fill a
    table, they stand in a circle, and a table starts from each of them.
    """
    if 0 < math.comb(entrants, places) <= MOST_TABLES:
        return np.array([*combinations(range(entrants), places)])
    windows = (np.arange(entrants)[:, None] + np.arange(places)) % entrants
    if entrants < places:
        return windows
    rng = np.random.default_rng(derive_seed("tables", seed))
    circles = max(MOST_TABLES // entrants, 1)
    return np.concatenate([rng.permutation(entrants)[windows] for _ in range(circles)])


def play_tournament(
    game: Game,
    setup: Setup,
    entrants: Sequence[Bot],
    tables: Ints,
    games: int,
    seed: int = 0,
    workers: Workers = in_process,
    progress: Callable[[int], None] = lambda tables: None,
) -> Results:
    """Play `games` games at each table."""
    rated = math.ceil(RATED_GAMES / len(tables))
    jobs = ((game, setup, [entrants[e] for e in table], games, seed, rated) for table in tables)
    played_tables = []
    for result in workers(_play_table, jobs):
        played_tables.append(result)
        progress(1)
    rates, scores, ranks, stalled, openings, counted = map(
        np.array, zip(*played_tables, strict=True)
    )

    standings = []
    for entrant, rating in enumerate(_rate(len(entrants), tables, ranks)):
        own = tables == entrant
        # Tables share their dice, so only one table's games are sure to be independent.
        share = share_of(float(rates[own].mean()), int(counted[own.any(axis=1)].min()))
        score = scores[own].mean(axis=0).tolist()
        played = games * int(own.any(axis=1).sum())
        standings.append(Standing(entrant, played, share, Estimate(*score), *rating))
    standings.sort(key=lambda each: -(each.win_share if game.plays_for == "win" else each.score)[0])
    is_heads_up = tables.shape[1] == 2 and places_at(game, setup) == 2
    crosses = (
        _cross_play(tables, each) if is_heads_up else None for each in (rates, scores[..., 0])
    )
    return Results(
        standings, next(crosses), next(crosses), int(stalled.sum()), int(np.count_nonzero(openings))
    )


def _play_table(
    game: Game, setup: Setup, lineup: Sequence[Bot], games: int, seed: int, rated: int
) -> tuple[Floats, list[Estimate], Floats, int, int, int]:
    outcome = play_match(game, setup, lineup, games, seed)
    scores = [outcome.mean_score(place) for place in range(len(lineup))]
    counts = outcome.stalled, outcome.opening, outcome.distinct or games
    return outcome.win_rates, scores, _ranks(outcome, rated), *counts


def _ranks(outcome: Outcome, rated: int) -> Floats:
    """(contests, places): ranks, with 0 the best. A contest is a game or, for scores, a stint.

    If the goal is to win, all losers rank alike, or bots that play for second would be rewarded.
    """
    if outcome.goal == "score":
        stints = np.array_split(outcome.scores, min(STINTS, outcome.games))
        means = np.array([stint.mean(axis=0) for stint in stints])
        return np.asarray(np.sum(means[:, None, :] > means[:, :, None], axis=2), np.float64)
    shares = outcome.shares[:rated]
    losses: Floats = (shares < shares.max(axis=1, keepdims=True)).astype(np.float64)
    return losses


def _rate(entrants: int, tables: Ints, all_ranks: Floats) -> list[tuple[float, float]]:
    """Rate a contest from each table in turn. `all_ranks` is (tables, contests, places)."""
    model = PlackettLuce(tau=0)  # A bot's skill does not drift.
    ratings = [model.rating() for _ in range(entrants)]
    for deal in all_ranks.swapaxes(0, 1).tolist():
        for table, own in zip(tables.tolist(), deal, strict=True):
            # An entrant with several seats is rated by one, so that more seats are no advantage.
            ranks = dict(zip(table, own, strict=True))
            teams = model.rate([[ratings[entrant]] for entrant in ranks], ranks=[*ranks.values()])
            for entrant, (rating,) in zip(ranks, teams, strict=True):
                ratings[entrant] = rating
    return [(rating.mu, rating.sigma) for rating in ratings]


def _cross_play(tables: Ints, rates: Floats) -> Floats:
    matrix = np.full((tables.max() + 1,) * 2, np.nan)
    first, second = tables.T
    matrix[first, second], matrix[second, first] = rates.T
    return matrix
