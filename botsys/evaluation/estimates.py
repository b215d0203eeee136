"""Measured figures with their 95% intervals."""

import math
from typing import NamedTuple

from botsys.support.arrays import Floats

Z = 1.96
"""Standard errors on each side of a 95% interval."""


class Estimate(NamedTuple):
    mean: float
    low: float
    high: float

    @classmethod
    def around(cls, mean: float, reach: float) -> "Estimate":
        return cls(mean, mean - reach, mean + reach)

    @property
    def interval(self) -> tuple[float, float]:
        return self.low, self.high


def wilson(rate: float, games: int, z: float = Z) -> tuple[float, float]:
    """Wilson's interval. Split ties vary less than wins and losses, so with ties it errs wide."""
    spread = z**2 / games
    middle = (rate + spread / 2) / (1 + spread)
    half = math.sqrt(spread * (rate * (1 - rate) + spread / 4)) / (1 + spread)
    return min(max(middle - half, 0.0), rate), max(min(middle + half, 1.0), rate)


def share_of(rate: float, games: int, z: float = Z) -> Estimate:
    return Estimate(rate, *wilson(rate, games, z))


def mean_of(
    sample: Floats, mean: float | None = None, games: int | None = None, z: float = Z
) -> Estimate:
    """A mean with its interval, by the normal approximation.

    If `sample` holds only the first few of `games` games, pass the `mean` of them all.
    """
    spread = float(sample.std(ddof=1)) if len(sample) > 1 else 0.0
    mean = float(sample.mean()) if mean is None else mean
    return Estimate.around(mean, z * spread / math.sqrt(games or len(sample)))
