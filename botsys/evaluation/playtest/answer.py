"""The result of one question of a playtest, such as "Is it fair?": its JSON, text and tables."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from botsys.engine.rules import Goal
from botsys.evaluation.table import Table
from botsys.evaluation.wording import listed
from botsys.support.arrays import Floats, Ints

MOST_NAMED = 4


class Finding(NamedTuple):
    """Something that a designer may want to change, backed by a strict interval (`claims.py`)."""

    kind: str
    text: str


class Series(NamedTuple):
    """A figure game by game, so that two variants can be compared on the same luck."""

    deals: Ints
    values: Floats
    goal: Goal = "win"
    """How to treat the values: "win" for any share from 0 to 1, and "score" for other numbers."""


@dataclass
class Answer:
    fields: dict[str, Any] = field(default_factory=dict)
    """For the JSON."""
    findings: list[Finding] = field(default_factory=list)
    summary: list[str] = field(default_factory=list)
    """Sentences that describe the game, whether or not anything is amiss."""
    details: list[Table | str] = field(default_factory=list)
    """The contents of the report's section. The terminal shows only the first table."""
    series: dict[str, Series] = field(default_factory=dict)


def some_of(names: Sequence[str]) -> str:
    rest = len(names) - MOST_NAMED
    return listed([*names[:MOST_NAMED], f"{rest:,} more"] if rest > 0 else names)
