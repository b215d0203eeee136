"""The optional part of a game that lets a bot be studied: rounds, heatmaps and a solver."""

from collections.abc import Sequence
from dataclasses import dataclass

from botsys.decisions.picks import Picks
from botsys.engine.bot import Bot
from botsys.engine.rules import Setup
from botsys.engine.spec import GameSpec
from botsys.support.arrays import Ints, States
from botsys.support.errors import BotsysError


@dataclass(frozen=True)
class Axis:
    name: str
    values: tuple[int, ...]


@dataclass(frozen=True)
class Grid:
    """A plane of positions, on which a bot's play can be drawn."""

    title: str
    option: str
    """The option whose probability the heatmap shows."""
    x: Axis
    y: Axis
    picks: Picks
    """A pick for each cell, with x varying fastest."""


@dataclass(frozen=True)
class Start:
    """An uneven position at the start of a round."""

    lead: int
    """The bot's lead in points; negative if it is behind."""
    rounds_left: int
    gain: float
    """A best response's win share from there, less what it would get against perfect play."""


class Analysis(GameSpec):
    def rounds(self, states: States) -> Ints:
        """Each game's round, from 1. Only a game whose setup has rounds is asked."""
        raise BotsysError(f"{self.name} does not say which round a game is in")

    def decisions_made(self, states: States) -> Ints | None:
        """Each game's count of decisions, forced ones included. None if none is made unasked."""
        return None

    def grids(self, setup: Setup, in_round: int) -> Sequence[Grid]:
        """Planes of positions in this round, from which heatmaps are drawn. Optional."""
        return ()

    def exploits(self, bot: Bot, setup: Setup) -> tuple[float, Sequence[Start]]:
        """The best response's win share heads-up, and its gains from uneven starts. Optional."""
        raise BotsysError(f"{self.name} has no exact best response")
