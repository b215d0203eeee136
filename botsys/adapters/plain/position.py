"""What the framework keeps beside an author's state, and the dice that it hands to the rules."""

import random
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np

from botsys.adapters.plain.isolation import Isolation
from botsys.decisions.kinds import Chosen
from botsys.decisions.picks import Menu
from botsys.engine.rules import NOT_ASKED
from botsys.support.arrays import Bools
from botsys.support.errors import BotsysError

UNISOLATED = Isolation()


@dataclass(slots=True)
class Position:
    """The author's state, and how far its current decision has come."""

    state: Any
    players: int
    isolation: Isolation = UNISOLATED
    turn: int = 0
    seat: int = 0
    topic: int = NOT_ASKED
    decision: Any = None
    chosen: Chosen = ()
    menu: Menu | None = None
    """None once the game is over."""
    planner: object = None
    plan: Chosen = ()
    """All the picks of the current decision, if a bot (`planner`) has chosen them at once."""
    story: list[tuple[int, str]] | None = None
    """Unless None, a log to which each applied answer is added, as (seat, answer in words)."""


class OwnRandom(random.Random):
    """A generator that belongs to one game, so `deal` may keep it in the state."""

    def gauss(self, mu: float = 0.0, sigma: float = 1.0) -> float:
        return self.normalvariate(mu, sigma)  # The inherited one keeps a draw for the next call.


class LazyRandom(OwnRandom):
    """Seeded only if it is drawn from: seeding costs more than most moves do."""

    key: int | None = None

    def __init__(self) -> None:
        self.key, self.gauss_next = 0, None

    def random(self) -> float:
        self._wake()
        return super().random()

    def getrandbits(self, k: int, /) -> int:
        self._wake()
        return super().getrandbits(k)

    def __reduce__(self) -> NoReturn:
        raise BotsysError(
            "the state keeps the `rng` of a move; use the one that each call is given"
        )

    def _wake(self) -> None:
        if self.key is not None:
            self.seed(self.key)
            self.key = None


def seats_in(winners: object, players: int) -> Bools:
    """(1, seats): a mask of the seats in `winners`, which the author's method returned."""
    seats: list[Any] = [*winners] if isinstance(winners, Iterable) else [None]
    if any(isinstance(seat, bool | np.bool_) or seat not in range(players) for seat in seats):
        raise BotsysError(
            f"`winners` must return a list of seats from 0 to {players - 1}, such as [0]; "
            f"it returned {winners!r}"
        )
    return np.isin(np.arange(players), seats)[None]
