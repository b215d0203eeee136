"""What each question of a playtest comes to."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from botsys.engine.rules import Goal
from botsys.evaluation.table import Table
from botsys.evaluation.wording import listed
from botsys.support.arrays import Floats, Ints

MOST_NAMED = 4


class Finding(NamedTuple):
    """Something that a designer may want to change, and that the strict intervals support."""

    kind: str
    text: str


class Series(NamedTuple):
    """A figure game by game, so that two variants can be compared on the same luck."""

    deals: Ints
    values: Floats
    goal: Goal = "win"
    """Any share counts as a win share, and any plain number as a score."""


@dataclass
class Answer:
    fields: dict[str, Any] = field(default_factory=dict)
    """For the JSON."""
    findings: list[Finding] = field(default_factory=list)
    summary: list[str] = field(default_factory=list)
    """Sentences that describe the game, whether or not anything is amiss."""
    details: list[Table | str] = field(default_factory=list)
    """The report's section. The terminal shows its first table."""
    series: dict[str, Series] = field(default_factory=dict)


def some_of(names: Sequence[str]) -> str:
    rest = len(names) - MOST_NAMED
    return listed([*names[:MOST_NAMED], f"{rest:,} more"] if rest > 0 else names)
