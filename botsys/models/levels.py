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
    """The chance that it instead takes `habit` or, with none, the option that looks worst."""
    habit: str | None = None


class Level(NamedTuple):
    """Handicaps are by table size, and the first size stands in where the table is not known."""

    in_play: Mapping[int, Handicap]
    from_features: Mapping[int, Handicap]
    """For a request that has no state."""
    lean: Mapping[str, float]
    """As a bots file's. Only format 1 has any."""


def _not_zero(slack: float) -> float:
    if not slack:
        raise ValueError("a slack cannot be 0")
    return slack


Slack = Annotated[FiniteFloat, AfterValidator(_not_zero)]
