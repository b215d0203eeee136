"""Figures with two intervals: the usual 95% one for tables, and a wider "strict" one for findings.

A playtest looks at many seats and options, and one 95% interval in twenty misses. So each question
has a small risk of any false finding, which Bonferroni's rule divides among its figures.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtri, stdtrit

from botsys.engine.rules import Goal
from botsys.evaluation.estimates import Estimate, share_of
from botsys.evaluation.wording import with_interval
from botsys.support.arrays import Floats

RISK = 0.002
"""For each question, the chance that any of its strict intervals misses."""
SLIGHT = 0.01
"""The smallest edge to report, as a share of a win. A smaller one may be a quirk of the bot."""


class Measured(NamedTuple):
    usual: Estimate
    strict: Estimate

    @property
    def mean(self) -> float:
        return self.usual.mean

    def side_of(self, value: float) -> int:
        """1 if the strict interval lies above `value`, -1 if it lies below, and else 0."""
        return (self.strict.low > value) - (self.strict.high < value)

    def fields(self, key: str) -> dict[str, Any]:
        return {key: self.mean, f"{key}_ci95": self.usual.interval}


def measured_share(rate: float, games: int, claims: int) -> Measured:
    """A rate with both intervals. `claims` is how many figures share the question's risk."""
    return Measured(share_of(rate, games), share_of(rate, games, float(ndtri(_tail(claims)))))


def measured_mean(sample: Floats, span: float, claims: int) -> Measured:
    """A mean with both intervals, by Student's t. `span` is the likely range of one game's value.

    Paired differences are mostly 0, and a few games may show no spread at all. As in Bonett and
    Price's interval, pseudo-observations of size `span` keep the interval from being too narrow.
    """
    mean, games = float(sample.mean()), len(sample)
    squares = float(np.square(sample - mean).sum())

    def at(tail: float) -> Estimate:
        imagined = (ndtri(tail) * span) ** 2 / 2
        freedom = max(games - 1, 1)
        error = math.sqrt((squares + imagined) / freedom / games)
        return Estimate.around(mean, float(stdtrit(freedom, tail)) * error)

    return Measured(at(0.975), at(_tail(claims)))


def measured_gap(goal: Goal, gaps: Floats, results: Floats, claims: int) -> Measured:
    """The mean of the paired differences `gaps`. The raw `results` only set the scale."""
    measured = measured_mean(gaps, span_of(goal, results), claims)
    if goal == "score":
        return measured
    return Measured(*(Estimate(*np.clip(each, -1, 1).tolist()) for each in measured))


def span_of(goal: Goal, results: Floats) -> float:
    """The distance from a bad result to a good one: 1 for shares, and two SDs for scores."""
    return 1.0 if goal == "win" else float(2 * results.std() or np.abs(results).max() or 1)


def gap_in_words(goal: Goal, gap: Estimate) -> str:
    """A difference between shares is in percentage points."""
    if goal == "score":
        return with_interval(goal, gap)
    return "{:z.1f} points ({:z.1f} to {:z.1f})".format(*(100 * each for each in gap))


def negated(estimate: Estimate) -> Estimate:
    return Estimate(-estimate.mean, -estimate.high, -estimate.low)


def _tail(claims: int) -> float:
    return 1 - RISK / max(claims, 1) / 2
