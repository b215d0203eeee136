"""Bounded memories of one trainer's steps: the most recent, or a fair sample of all."""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from botsys.steps.table import StepTable
from botsys.support.arrays import Bools, Floats, Ints

REPLAY_CAPACITY = 100_000
HISTORY_CAPACITY = 300_000


class Buffer(Protocol):
    """A store of steps. Its contents depend on their order, but not on how they were batched."""

    def add(self, steps: StepTable) -> None: ...

    def steps(self, since: int = 0) -> StepTable | None:
        """What to fit on, given the first generation that is still recent. None if nothing."""

    def all(self) -> StepTable | None: ...


class ReplayBuffer:
    """The latest `capacity` steps and, however old they are, the latest `fewest` of each region.

    Better play stops visiting some regions. Their old steps keep refits from forgetting them.
    """

    def __init__(
        self, regions_of: Callable[[Floats], Ints], fewest: int, capacity: int = REPLAY_CAPACITY
    ) -> None:
        self._regions_of, self._fewest, self._capacity = regions_of, fewest, capacity
        self._tables: list[StepTable] = []
        self._regions = np.empty(0, np.int64)

    def add(self, steps: StepTable) -> None:
        self._tables.append(steps)
        self._regions = np.concatenate([self._regions, self._regions_of(steps.state)])
        if len(self._regions) > 1.2 * self._capacity and (held := self.all()):
            kept = np.flatnonzero(self._latest() | self._latest_of_regions())
            self._tables, self._regions = [held.take(kept)], self._regions[kept]

    def steps(self, since: int = 0) -> StepTable | None:
        if not (steps := self.all()):
            return None
        kept = self._latest() & (steps.generations >= since) | self._latest_of_regions()
        return steps.take(np.flatnonzero(kept)) if kept.any() and not kept.all() else steps

    def all(self) -> StepTable | None:
        if len(self._tables) > 1:
            self._tables = [StepTable.join(self._tables)]
        return self._tables[0] if self._tables else None

    def _latest(self) -> Bools:
        return np.arange(len(self._regions)) >= len(self._regions) - self._capacity

    def _latest_of_regions(self) -> Bools:
        order = np.argsort(self._regions, kind="stable")
        ends = np.cumsum(np.bincount(self._regions))[self._regions[order]]
        latest = np.empty(len(order), np.bool_)
        latest[order] = np.arange(len(order)) >= ends - self._fewest
        return latest


class HistorySample:
    """Every step so far or, past `capacity`, a seeded uniform sample without replacement."""

    def __init__(self, seed: int, capacity: int = HISTORY_CAPACITY) -> None:
        self.capacity = capacity
        self._rng = np.random.default_rng(seed)
        self._steps: StepTable | None = None
        self._lots = np.empty(0)

    def add(self, steps: StepTable) -> None:
        lots = np.concatenate([self._lots, self._rng.random(len(steps))])
        kept = np.sort(np.argsort(lots)[: self.capacity])
        everything = steps if self._steps is None else StepTable.join([self._steps, steps])
        self._steps, self._lots = everything.take(kept), lots[kept]

    def steps(self, since: int = 0) -> StepTable | None:
        """The sample. It spans all generations, whatever `since` is."""
        return self._steps

    def all(self) -> StepTable | None:
        return self._steps
