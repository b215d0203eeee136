"""Which tables bots are measured at, and who sits where."""

from collections.abc import Iterable, Sequence
from itertools import cycle, islice

import numpy as np

from botsys.engine.bot import Bot
from botsys.engine.game import Game
from botsys.engine.play import random_games
from botsys.engine.rules import Setup, final_scores, teams_of
from botsys.engine.teams import Teams
from botsys.support.arrays import Ints


class Together(Setup):
    """A table at which one bot fills every seat."""


def teams_at(game: Game, setup: Setup) -> Teams:
    return Teams((tuple(range(setup.players)),)) if isinstance(setup, Together) else teams_of(game)


def places_at(game: Game, setup: Setup) -> int:
    """How many bots a table seats: one for each team."""
    return len(teams_at(game, setup).firsts(setup.players))


def for_comparing(game: Game, setup: Setup) -> Setup:
    """The setup for comparing bots: a `Together` if all seats always get the same score.

    In such a co-operative game, bots at one table would only share a result, so each plays apart.
    """
    if game.plays_for == "score" and places_at(game, setup) > 1:
        scores = final_scores(game, random_games(game, setup)[0])
        if (scores == scores[:, :1]).all():
            return Together(setup.players, setup.rounds, setup.rules)
    return setup


def spread_of_tables(game: Game, usual: Setup, sizes: Iterable[int], most: int) -> list[Setup]:
    """The usual table, then a spread of other `sizes` in rising order, up to `most` in all.

    The smallest and the largest size are always included.
    """
    left, chosen = sorted({*sizes} - {usual.players}), [usual.players]
    for size in {*left[:1], *left[-1:]}:
        chosen.append(size)
        left.remove(size)
    while left and len(chosen) < most:
        # Take the size furthest from those chosen. Distance is a ratio, since one more seat
        # changes a small table more than a large one.
        chosen.append(max(left, key=lambda n: min(abs(np.log(n / other)) for other in chosen)))
        left.remove(chosen[-1])
    setups = (game.setup(n, usual.rounds, usual.rules) for n in (chosen[0], *sorted(chosen[1:])))
    return [for_comparing(game, setup) for setup in setups]


def lineup_of(bot: Bot, opponents: Sequence[Bot], places: int) -> list[Bot]:
    """The bot, then the opponents in turn until the table is full."""
    return [bot, *islice(cycle(opponents), places - 1)]


def against(game: Game, setup: Setup, bot: Bot, rival: Bot) -> list[Bot]:
    """A lineup with `bot` in place 0, and `rival` in every other place (at least one)."""
    return lineup_of(bot, [rival], max(places_at(game, setup), 2))


def places_of_seats(game: Game, setup: Setup, numbers: Ints) -> Ints:
    """(games, seats): the lineup's place at each seat. It rotates by one team with every game."""
    teams = teams_at(game, setup).of_seats(setup.players)
    return (teams - numbers[:, None]) % places_at(game, setup)
