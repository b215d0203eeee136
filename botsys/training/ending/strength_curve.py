"""How a bot's strength falls as its slack grows, estimated from a few noisy matches.

Strength is 1 for the bot itself, and N / 100 at ~level:N. It follows from a *loss*, which in a game
played to win is the log-odds that the weakened bot gives up. The log of the loss is a Gaussian
process over `STEPS`, so that few games move the curve as a whole, and many games also bend it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import expit, softmax

from botsys.bots.trained import Appraisal
from botsys.bots.weakened import weights_with
from botsys.models.levels import Handicap
from botsys.support.arrays import Floats

STEPS: Floats = np.linspace(-9, 12, 211) + 0.05
"""A grid of handicaps, mildest first: no errors at -9, random play at 0, then a preference for bad
options, and from `FIRST_LAPSE` on also lapses (see `Handicap`)."""
FIRST_LAPSE = 4
RANDOM_LOSS = 2.5
"""The loss of random play in a game played to win. It is a guess, for the prior."""
RANDOM_SCORE_LOSS = np.log(2)
"""The loss of random play in a game for scores, where its strength is 0 by definition."""
SEARCH_LOSS = 0.6
"""The prior for a bot that searches: its loss at level 50 is larger by this share."""

_APART = np.abs(STEPS[:, None] - STEPS)
_BENDS = (1 + _APART) * np.exp(-_APART)  # Matérn's 3/2 kernel.


class Trial(NamedTuple):
    step: int
    """The index in `STEPS` of the handicap that the match tested."""
    games: int
    strength: float
    variance: float | None
    """The variance of one game's strength. None for a win share, where it follows from the mean."""


def lapses(steps: Floats) -> Floats:
    chances: Floats = np.tanh(np.maximum(steps - FIRST_LAPSE, 0) / 2.5) ** 2
    return chances


@dataclass(frozen=True)
class StrengthCurve:
    typical_gap: float
    """The median gap in merit between an option and the likeliest. It is the unit of slacks."""
    log_losses: Floats
    """One for each of `STEPS`."""
    places: int | None
    """How many seats or teams compete for the win, or None in a game for scores."""
    habit: str | None = None
    """The option that a lapse takes, as in `Handicap`."""

    @classmethod
    def guessed(cls, appraisals: Sequence[Appraisal], places: int | None) -> "StrengthCurve":
        """The prior curve: the loss is in proportion to the merit that each slack gives away."""
        gaps = np.concatenate([[], *(each.gaps.ravel() for each in appraisals)])
        gaps = gaps[np.isfinite(gaps) & (gaps > 0)]
        curve = cls(float(np.median(gaps)) if len(gaps) else 1, STEPS, places)
        regrets = np.zeros(len(STEPS))
        for each in appraisals:
            weights = np.array([weights_with(each, slack) for slack in curve.slacks(STEPS)])
            chances = weights / weights.sum(axis=2, keepdims=True)
            regrets += np.sum(chances * np.where(np.isfinite(each.gaps), each.gaps, 0), axis=(1, 2))
        regrets = np.maximum.accumulate(regrets) - regrets[0]
        shares = regrets / (np.interp(0, STEPS, regrets) or 1)
        shares += 0.1 * expit(STEPS) ** 2  # For the close calls that the sample lacks.
        shares += lapses(STEPS)
        return replace(
            curve, log_losses=np.log(shares * (RANDOM_LOSS if places else RANDOM_SCORE_LOSS))
        )

    def slacks(self, steps: Floats) -> Floats:
        """The slack at each step. It rises to infinity at step 0, then from -infinity toward 0."""
        slacks: Floats = self.typical_gap * np.tan(np.pi * expit(np.minimum(steps, FIRST_LAPSE)))
        return slacks

    def handicap(self, step: int) -> Handicap:
        return Handicap(self.slacks(STEPS).item(step), lapses(STEPS).item(step), self.habit)

    def steps_for(self, strengths: Floats) -> Floats:
        falling = np.minimum.accumulate(self._strengths(self.log_losses))
        return np.interp(-strengths, -falling, STEPS)

    def fitted(self, shift: float, bend: float, trials: Sequence[Trial]) -> "StrengthCurve":
        """The most probable curve given the trials, by Gauss-Newton, with this one as the prior.

        `shift` and `bend` are the prior's standard deviations: of the whole curve, and locally.
        """
        if not trials:
            return self
        steps, games, measured, given = np.array(trials, np.float64).T
        at, prior = steps.astype(np.int64), self.log_losses
        covariance, fit = shift**2 + bend**2 * _BENDS[:, at], prior
        for _ in range(40):
            expected = self._strengths(fit[at])
            slopes = (self._strengths(fit[at] + 1e-4) - expected) / 1e-4
            variances = self._variances(expected, given)
            system = np.outer(slopes, slopes) * covariance[at] + np.diag(variances / games + 1e-5)
            misses = measured - expected + slopes * (fit - prior)[at]
            aim = prior + covariance @ (slopes * np.linalg.solve(system, misses))
            fit = fit + (aim - fit) / max(2, 2 * np.abs(aim - fit).max())
        return replace(self, log_losses=fit)

    def with_search(self, trials: Sequence[Trial]) -> "StrengthCurve":
        """The same bot's curve when it searches, from a few matches.

        Slacks go by how options look without search, so a call that looks close may throw away
        what the search had found. That adds a loss in proportion to how often the bot errs. Its
        size is the posterior's mean, under an exponential prior.
        """
        losses, errors = np.exp(self.log_losses), np.minimum(expit(STEPS), 0.5)
        middle = self.steps_for(np.array(0.5))
        usual = SEARCH_LOSS * np.interp(middle, STEPS, losses / errors)
        sizes = -usual * np.log(np.linspace(0.005, 0.995, 100))
        steps, games, measured, given = np.array(trials, np.float64).reshape(-1, 4).T
        at = steps.astype(np.int64)
        expected = self._strengths(np.log(losses[at] + sizes[:, None] * errors[at]))
        variances = self._variances(expected.mean(axis=0), given) / games + 1e-5
        weights = softmax(-np.sum((measured - expected) ** 2 / variances, axis=1) / 2)
        return replace(self, log_losses=np.log(losses + weights @ sizes * errors))

    def _variances(self, expected: Floats, given: Floats) -> Floats:
        return expected * (self.places - expected) + 0.02 if self.places else given

    def _strengths(self, log_losses: Floats) -> Floats:
        odds = np.exp(-np.exp(log_losses))
        places = self.places
        strengths: Floats = places * odds / (odds + places - 1) if places else 2 * odds - 1
        return strengths
