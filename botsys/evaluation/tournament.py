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
from botsys.evaluation.match import play_match, wilson
from botsys.support.arrays import Bools, Floats, Ints
from botsys.support.workers import Workers, in_process

MOST_TABLES = 200
RATED_GAMES = 10_000


@dataclass(frozen=True)
class Standing:
    entrant: int
    games: int
    win_rate: float
    """For each seat that it took, with ties split."""
    interval: tuple[float, float]
    rating: float
    rating_sigma: float


@dataclass(frozen=True)
class Results:
    standings: list[Standing]
    """The highest win share first."""
    cross_play: Floats | None
    """Heads-up only: the row's win share against the column, NaN where the two did not meet."""


def draw_tables(entrants: int, players: int, seed: int) -> Ints:
    """(tables, places): who meets whom. Every entrant takes the same number of seats.

    Every group meets if that takes few enough tables. If not, or if the entrants cannot fill a
    table, they stand in a circle, and a table starts from each of them.
    """
    if 0 < math.comb(entrants, players) <= MOST_TABLES:
        return np.array([*combinations(range(entrants), players)])
    windows = (np.arange(entrants)[:, None] + np.arange(players)) % entrants
    if entrants < players:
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
    rates, winners = map(np.array, zip(*played_tables, strict=True))

    standings = []
    for entrant, (rating, sigma) in enumerate(_rate(len(entrants), tables, winners)):
        seats = tables == entrant
        rate, played = float(rates[seats].mean()), games * int(seats.any(axis=1).sum())
        # Tables share their dice, so only one table's games are sure to be independent.
        standings.append(Standing(entrant, played, rate, wilson(rate, games), rating, sigma))
    standings.sort(key=lambda standing: -standing.win_rate)
    return Results(standings, _cross_play(tables, rates) if setup.players == 2 else None)


def _play_table(
    game: Game, setup: Setup, lineup: Sequence[Bot], games: int, seed: int, rated: int
) -> tuple[Floats, Bools]:
    """The win shares, and the winners of the first `rated` games."""
    outcome = play_match(game, setup, lineup, games, seed)
    scores = outcome.scores[:rated]
    return outcome.win_rates, scores == scores.max(axis=1, keepdims=True)


def _rate(entrants: int, tables: Ints, winners: Bools) -> list[tuple[float, float]]:
    """Rate a game from each table in turn. `winners` is (tables, games, places).

    Only winning counts: ranking the others by score would reward bots that play for second.
    """
    model = PlackettLuce(tau=0)  # A bot's skill does not drift.
    ratings = [model.rating() for _ in range(entrants)]
    for deal in winners.swapaxes(0, 1).tolist():
        for table, won in zip(tables.tolist(), deal, strict=True):
            # An entrant with several seats is rated by one, so that more seats are no advantage.
            ranks = {entrant: float(not wins) for entrant, wins in zip(table, won, strict=True)}
            teams = model.rate([[ratings[entrant]] for entrant in ranks], ranks=[*ranks.values()])
            for entrant, (rating,) in zip(ranks, teams, strict=True):
                ratings[entrant] = rating
    return [(rating.mu, rating.sigma) for rating in ratings]


def _cross_play(tables: Ints, rates: Floats) -> Floats:
    matrix = np.full((tables.max() + 1,) * 2, np.nan)
    first, second = tables.T
    matrix[first, second], matrix[second, first] = rates.T
    return matrix
