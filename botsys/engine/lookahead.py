"""The optional part of a game that lets a bot try moves out, one position at a time."""

import random
import time
from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from itertools import chain
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from botsys.decisions.picks import Origin
from botsys.engine.luck import own_keys
from botsys.support.arrays import Floats, Ints, States

Position = TypeVar("Position")

OVER, CHANCE = -4, -1
"""What `mover` returns at the end of a game and at a chance node, as in OpenSpiel."""


class Afterstates(NamedTuple, Generic[Position]):
    """What every option of some positions leads to. Each field has an entry for each option."""

    positions: list[Position]
    parents: Ints
    options: Ints
    seats: Ints
    """The seat that chose the option."""
    movers: Ints
    """Who moves next."""


class Lookahead(ABC, Generic[Position]):
    """Bots search only the positions from `determinized`, with random keys of their own.

    So they see neither hidden information nor the real game's coming dice.
    """

    is_open: bool
    """Whether the game has perfect information."""
    holds_luck = False
    """Whether a position holds a random generator, whose next draws no seat may know."""
    top_score_wins = True
    """If not, only `Game.win_shares` can say who has won."""

    @abstractmethod
    def positions(self, states: States) -> list[Position]:
        """The batch's true positions, hidden information included. Callers must not change them."""

    @abstractmethod
    def batch(self, positions: Sequence[Position]) -> States: ...

    @abstractmethod
    def determinize(self, position: Position, seat: int, rng: random.Random) -> Position:
        """A copy, with all that the seat cannot know dealt again."""

    @abstractmethod
    def mover(self, position: Position) -> int:
        """A seat, OVER or CHANCE."""

    @abstractmethod
    def topic(self, position: Position) -> int:
        """The index in `Game.topics` of the mover's decision."""

    @abstractmethod
    def options(self, position: Position) -> Sequence[int]:
        """The mover's legal choices."""

    def names(self, position: Position) -> Sequence[Hashable]:
        """A key for each option that identifies the same move in every determinization."""
        return self.options(position)

    def question(self, position: Position) -> dict[str, object]:
        """What the mover is told besides its features, labelled for `check-game`'s messages."""
        return {"the seat to move": self.mover(position), "the options": self.options(position)}

    @abstractmethod
    def child(self, position: Position, option: int, key: int) -> Position:
        """A copy with `option` applied. A game with chance nodes stops before chance moves."""

    @abstractmethod
    def advance(self, position: Position, option: int, key: int) -> bool:
        """Apply `option` and any chance moves after it, in place. True if chance played a part."""

    @abstractmethod
    def rollout(self, position: Position, rng: random.Random) -> None:
        """Play to the end at random, in place."""

    @abstractmethod
    def scores(self, position: Position) -> Sequence[float]: ...

    @abstractmethod
    def views(self, positions: Sequence[Position], seats: Sequence[int]) -> Floats:
        """(positions, features): what each seat sees, whether or not it is to move."""

    def cpu_seconds(self) -> float:
        """A clock for what looking ahead costs."""
        return time.thread_time()

    def determinized(self, origin: Origin) -> tuple[list[Position], list[int]]:
        """For each pick, a position that its seat may look ahead from, and a key for its luck."""
        positions, keys = self.positions(origin.states[origin.rows]), own_keys(origin).tolist()
        if not self.is_open or self.holds_luck:
            rng = random.Random(0)
            for place, seat in enumerate(origin.seats.tolist()):
                rng.seed(keys[place] + 1)
                positions[place] = self.determinize(positions[place], seat, rng)
        return positions, keys

    def afterstates(
        self,
        positions: Sequence[Position],
        keys: Sequence[int],
        options: Sequence[Sequence[int]] | None = None,
    ) -> Afterstates[Position]:
        """The afterstates of `options`, or of all legal ones. Siblings share one random key."""
        options = options or [*map(self.options, positions)]
        parents = np.arange(len(positions)).repeat([*map(len, options)])
        places, taken = parents.tolist(), [*chain.from_iterable(options)]
        children = self.children(
            [positions[at] for at in places], taken, [keys[at] for at in places]
        )
        return Afterstates(
            children,
            parents,
            np.array(taken),
            np.array([*map(self.mover, positions)])[parents],
            np.array([*map(self.mover, children)]),
        )

    def children(
        self, positions: Sequence[Position], options: Sequence[int], keys: Sequence[int]
    ) -> list[Position]:
        """`child` for each position, option and key. An adapter may batch the calls."""
        return [*map(self.child, positions, options, keys)]
