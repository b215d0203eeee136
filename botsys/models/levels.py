"""How far a bot is weakened for ~level:N."""

from collections.abc import Mapping
from typing import Annotated, NamedTuple

from pydantic import AfterValidator, FiniteFloat

TOP_LEVEL = 100
"""This level is ~bot itself."""
NAMED_LEVELS = {"easy": 40, "medium": 70}


class Handicap(NamedTuple):
    slack: float
    """How much worse than the best an option may look, and still be played."""
    lapse: float = 0.0
    """The chance of a deliberate error: taking `habit` or, with none, the worst-looking option."""
    habit: str | None = None
    """The name of an option that loses if it is overdone: the game's `bad_habit`."""


class Level(NamedTuple):
    """A level's handicaps, by number of players. The first is used if that number is unknown."""

    in_play: Mapping[int, Handicap]
    from_features: Mapping[int, Handicap]
    """Used instead of `in_play` for a request that carries features but no game state."""
    lean: Mapping[str, float]
    """A bonus to the scores of named options, as in a bots file. Only format 1 files have one."""


def _not_zero(slack: float) -> float:
    if not slack:
        raise ValueError("a slack cannot be 0")
    return slack


Slack = Annotated[FiniteFloat, AfterValidator(_not_zero)]
