"""Bounded memories of one trainer's steps: the most recent, or a fair sample of all."""

import numpy as np

from botsys.steps.table import StepTable

REPLAY_CAPACITY = 100_000
HISTORY_CAPACITY = 300_000


class ReplayBuffer:
    """The latest `capacity` steps, each exactly once."""

    def __init__(self, capacity: int = REPLAY_CAPACITY) -> None:
        self.capacity = capacity
        self._generations: list[tuple[int, StepTable]] = []

    def add(self, generation: int, steps: StepTable) -> None:
        self._generations.append((generation, steps))
        while sum(len(table) for _, table in self._generations[1:]) >= self.capacity:
            del self._generations[0]

    def steps(self, since: int = 0) -> StepTable | None:
        """What the buffer holds from generation `since` on, if anything."""
        tables = [table for generation, table in self._generations if generation >= since]
        if not tables:
            return None
        steps = StepTable.join(tables)
        excess = len(steps) - self.capacity
        return steps.take(np.arange(excess, len(steps))) if excess > 0 else steps


class HistorySample:
    """Every step so far or, past `capacity`, a seeded uniform sample without replacement."""

    def __init__(self, seed: int, capacity: int = HISTORY_CAPACITY) -> None:
        self.capacity = capacity
        self._rng = np.random.default_rng(seed)
        self._steps: StepTable | None = None
        self._lots = np.empty(0)

    def add(self, generation: int, steps: StepTable) -> None:
        lots = np.concatenate([self._lots, self._rng.random(len(steps))])
        kept = np.sort(np.argsort(lots)[: self.capacity])
        everything = steps if self._steps is None else StepTable.join([self._steps, steps])
        self._steps, self._lots = everything.take(kept), lots[kept]

    def steps(self, since: int = 0) -> StepTable | None:
        """The sample. It spans all generations, whatever `since` is."""
        return self._steps
