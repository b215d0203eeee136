"""The wall time of a run, and how it is shared out."""

import time
from dataclasses import dataclass, field

USUAL_MINUTES = 3
USUAL_ENDING = 30
"""Seconds of a default run for what follows the learning: the search, the levels, the verdict."""
MARGIN = 0.015
"""The share of the run's time that is kept back for starting and leaving the process."""


@dataclass(frozen=True)
class Clock:
    minutes: float
    spent: float = 0
    """The seconds of `minutes` that the run had used before it was interrupted."""
    started: float = field(default_factory=time.monotonic)

    @property
    def left(self) -> float:
        used = self.spent + time.monotonic() - self.started
        return max(60 * self.minutes * (1 - MARGIN) - used, 0)

    @property
    def ending(self) -> float:
        """Seconds kept for the search, levels and verdict. A longer run keeps a smaller share."""
        scale = self.minutes / USUAL_MINUTES
        return float(USUAL_ENDING * min(scale, scale**0.6))

    @property
    def left_to_learn(self) -> float:
        return max(self.left - self.ending, 0)
