"""Wording for people: of setups, seats, figures and intervals."""

import math
from collections import Counter
from collections.abc import Sequence

from botsys.engine.game import Game
from botsys.engine.rules import Goal, Setup, teams_of
from botsys.evaluation.estimates import Estimate

MEASURES: dict[Goal, str] = {"win": "win share", "score": "mean score"}
_ORDINALS = "first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def ordinal(number: int) -> str:
    if number <= len(_ORDINALS):
        return _ORDINALS[number - 1]
    last = 0 if number % 100 in (11, 12, 13) else number % 10
    return f"{number}{ {1: 'st', 2: 'nd', 3: 'rd'}.get(last, 'th') }"


def setup_in_words(game: Game, setup: Setup) -> str:
    """The game and its table, with any house rule that is not the usual one."""
    usual = {} if game.constructor_rules else game.setup().rules
    parts = [game.name, counted(setup.players, "player")]
    if teams_of(game).members:
        parts.append(" against ".join(map(seats_in_words, teams_of(game).at(setup.players))))
    if setup.rounds:
        parts.append(counted(setup.rounds, "round"))
    parts += [f"{rule}={value}" for rule, value in setup.rules.items() if usual.get(rule) != value]
    return ", ".join(parts)


def listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def seats_in_words(seats: Sequence[int]) -> str:
    return f"seat{'s' * (len(seats) > 1)} {' + '.join(map(str, seats))}"


def numbered(names: Sequence[str]) -> list[str]:
    """The names, with a number after each that occurs more than once."""
    totals, seen = Counter(names), Counter[str]()
    distinct = []
    for name in names:
        seen[name] += 1
        distinct.append(f"{name} #{seen[name]}" if totals[name] > 1 else name)
    return distinct


def figure(goal: Goal, number: float, like: Estimate | None = None) -> str:
    """Format a share as a percentage, or a score to the precision of the interval of `like`."""
    if goal == "win":
        return f"{number:.1%}"
    width = like and like.high - like.low
    decimals = 1 - math.floor(math.log10(width or abs(number) / 10 or 1))
    return f"{number:,.{max(decimals, 0)}f}"


def with_interval(goal: Goal, estimate: Estimate) -> str:
    mean, low, high = (figure(goal, each, estimate) for each in estimate)
    return f"{mean} ({low} to {high})"


def stalls_in_words(stalled: int, games: int) -> str:
    return (
        f"{stalled:,} of {counted(games, 'game')} ran far past the length of random ones, and "
        "were scored as they stood. If good games are that long, raise the game's `most_picks`."
    )


def openings_in_words(opening: int, distinct: int | None = None) -> str:
    """A sentence on games that would repeat, or "". The arguments are fields of an `Outcome`."""
    if opening:
        moves = counted(opening, "random move")
        return f"Where games would repeat, each began with {moves}."
    if distinct:
        games = counted(distinct, "game")
        return f"These bots played the same {games} over and over, so intervals count {distinct}."
    return ""
