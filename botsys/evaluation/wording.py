"""How tables and their seats are named for people."""

from collections import Counter
from collections.abc import Sequence

from botsys.engine.game import Game
from botsys.engine.rules import Setup


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def setup_in_words(game: Game, setup: Setup) -> str:
    """The game and its table, with any house rule that is not the usual one."""
    usual = game.setup().rules
    parts = [game.name, counted(setup.players, "player")]
    if setup.rounds:
        parts.append(counted(setup.rounds, "round"))
    parts += [f"{rule}={value}" for rule, value in setup.rules.items() if value != usual[rule]]
    return ", ".join(parts)


def numbered(names: Sequence[str]) -> list[str]:
    """The names, with a number after each that occurs more than once."""
    totals, seen = Counter(names), Counter[str]()
    distinct = []
    for name in names:
        seen[name] += 1
        distinct.append(f"{name} #{seen[name]}" if totals[name] > 1 else name)
    return distinct


def share(rate: float, interval: Sequence[float]) -> str:
    return f"{rate:.1%} ({interval[0]:.1%} to {interval[1]:.1%})"
