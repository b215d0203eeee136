"""A plane of positions, on which a bot's play can be drawn."""

from dataclasses import dataclass

from botsys.decisions.picks import Picks


@dataclass(frozen=True)
class Axis:
    name: str
    values: tuple[int, ...]


@dataclass(frozen=True)
class Grid:
    title: str
    option: str
    """The option whose chance is worth drawing."""
    x: Axis
    y: Axis
    picks: Picks
    """One for each cell, a row of x values at a time."""
