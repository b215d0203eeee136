"""The loss that PPO minimises for an actor, and its gradient."""

from collections import defaultdict

import numpy as np

from botsys.learning.actor import BARE_SHARE, Choices, Policy, trust_gradient
from botsys.learning.adam import Minibatch
from botsys.learning.losses import sum_by_step
from botsys.steps.table import StepTable
from botsys.support.arrays import Bools, Floats

CLIP, MOST_RATIO = 0.2, 3.0
BARRIER = 0.1
"""The weight of a log barrier, as a share of the entropy bonus. It keeps rare options alive, since
entropy's gradient vanishes with an option's probability."""
TRUST_ANCHOR = 0.1
"""The weight of a squared loss that holds the mean of log β in matches without look-ahead. β shares
its weights with the logits, and would otherwise drift with them."""


class Objective:
    """PPO's clipped loss, less an entropy bonus, plus the bare policy's cross entropy."""

    def __init__(
        self,
        steps: StepTable,
        advantages: Floats,
        scale: float,
        entropy: float,
        totals: defaultdict[str, float],
        log_trust: float = 0,
    ) -> None:
        self.log_trust = log_trust
        """The mean of log β in the latest steps that looked ahead."""
        self.choices = Choices(steps, scale)
        self._chosen, self._advantages = steps.chosen, advantages
        self._has_looked = not np.isnan(steps.playouts).all()
        self._entropy, self._totals = entropy, totals
        self._advice: Floats | None = None

    def advise(self, weights: Floats) -> None:
        """Add a cross entropy, with this weight for each option (Schmitt et al., 2018)."""
        self._advice = np.zeros(len(self.choices.is_trust))
        self._advice[~self.choices.is_trust] = weights

    def gradient(self, batch: Minibatch, scores: Floats) -> Floats:
        policy, sizes = self.choices.policy(batch, scores), np.diff(batch.bounds)
        before, advantages = self.choices.played[batch.options], self._advantages[batch.steps]
        actions = batch.bounds[:-1] + 1 + self._chosen[batch.steps]

        ratios = policy.played[actions] / before[actions]
        is_clipped = np.where(advantages > 0, ratios > 1 + CLIP, ratios < 1 - CLIP)
        pulls = np.where(is_clipped, 0, np.minimum(ratios, MOST_RATIO) * advantages)
        d_played = pulls.repeat(sizes) * policy.played
        d_played[actions] -= pulls

        entropies, d_entropy = _entropy(policy.bare, batch)
        is_option = ~self.choices.is_trust[batch.options]
        toward_even = policy.bare - is_option / (sizes - 1).repeat(sizes)
        gradient: Floats = d_played + self._entropy * (BARRIER * toward_even - d_entropy)
        if self._advice is not None:
            advice = self._advice[batch.options]
            gradient += _toward(advice, policy.bare, batch)
            d_played += _toward(advice * (policy.played > 0), policy.played, batch)
        if self._has_looked:
            d_played -= self._entropy * _entropy(policy.played, batch)[1]
            gradient += trust_gradient(batch, policy, d_played)
            gradient += BARE_SHARE * (policy.bare - before)
            is_tried = ~np.isnan(self.choices.advantages[batch.options])
            self._totals["look_ahead_effect"] += _moves_changed(policy, is_tried, batch)
            self.log_trust += (float(policy.log_trusts.mean()) - self.log_trust) / 2
        else:
            gradient[batch.bounds[:-1]] += TRUST_ANCHOR * (
                policy.log_trusts.mean() - self.log_trust
            )

        clipped = np.minimum(ratios * advantages, ratios.clip(1 - CLIP, 1 + CLIP) * advantages)
        self._totals["steps"] += len(ratios)
        self._totals["policy_loss"] -= clipped.sum()
        self._totals["entropy"] += entropies.sum()
        self._totals["approx_kl"] += np.sum(ratios - 1 - np.log(ratios + 1e-30))
        return gradient


def _toward(weights: Floats, chances: Floats, batch: Minibatch) -> Floats:
    """The gradient, with respect to the scores, of a cross entropy with these weights as labels."""
    return sum_by_step(weights, batch.bounds).repeat(np.diff(batch.bounds)) * chances - weights


def _entropy(chances: Floats, batch: Minibatch) -> tuple[Floats, Floats]:
    """Each step's entropy, and its gradient with respect to the scores."""
    surprises = -np.log(chances + 1e-30)
    entropies = sum_by_step(chances * surprises, batch.bounds)
    return entropies, chances * (surprises - entropies.repeat(np.diff(batch.bounds)))


def _moves_changed(policy: Policy, is_tried: Bools, batch: Minibatch) -> float:
    """The total variation that look-ahead makes among the tried options, summed over the steps."""
    unlooked = policy.bare * is_tried
    unlooked /= sum_by_step(unlooked, batch.bounds).repeat(np.diff(batch.bounds)) + 1e-30
    return float(np.abs(policy.played - unlooked).sum() / 2)
