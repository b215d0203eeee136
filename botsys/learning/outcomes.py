"""Learn from outcomes alone, where a game cannot be played out again from a logged state."""

from dataclasses import replace

import numpy as np

from botsys.learning.basis import Basis
from botsys.learning.comparisons import Comparisons, rows_by_region
from botsys.learning.feature_map import FeatureMap
from botsys.learning.features import winsorized
from botsys.learning.regressions import ridge
from botsys.models.model import Model
from botsys.steps.table import StepTable
from botsys.support.arrays import Floats

RATE = 6
"""Logits gained for an advantage of one standard deviation of the rewards."""
SMOOTHING = 10


def are_all_wins(steps: StepTable) -> bool:
    """Whether all steps have one positive reward: nothing to compare, but moves worth copying."""
    return bool(steps.rewards[0] > 0 and not np.ptp(steps.rewards))


def one_class(steps: StepTable) -> str | None:
    """Either "reward" or "action" if all the steps have the same one, and so nothing to compare."""
    if not np.ptp(steps.rewards):
        return "reward"
    return "action" if steps.are_alike(steps.actions) else None


def improve(trainer: FeatureMap, model: Model, steps: StepTable) -> Model:
    """Move the model toward the options after which games went better than usual.

    A step's surprise is its reward less what its state predicts. For two equally likely options,
    twice the surprise is an unbiased estimate of their difference in value. A ridge fit smooths it.
    """
    basis = Basis(trainer, steps)
    steps = replace(basis.steps, rewards=winsorized(steps.rewards))
    weights, spread = np.zeros(model.weights.shape), steps.rewards.std()
    pairs = Comparisons(trainer, steps)
    advantages = 2 * _surprises(trainer, steps)[pairs.step] / spread
    counts = pairs.weights()
    for region, members, rows, scale in pairs.by_region():
        own, own_counts = advantages[members], counts[members]
        fitted = ridge(rows, own, SMOOTHING, own_counts)
        # James-Stein: keep only the share of the fit that noise alone would not have given.
        explained = own_counts @ (rows @ fitted) ** 2
        by_chance = rows.shape[1] * np.average(own**2, weights=own_counts)
        if explained > by_chance:
            trust = 1 - by_chance / explained
            weights[region] = RATE * trust * fitted.reshape(scale.shape) / scale
    return basis.model(weights, model.weights)


def _surprises(trainer: FeatureMap, steps: StepTable) -> Floats:
    """Each reward, less what its state alone predicts."""
    surprises: Floats = steps.rewards - steps.rewards.mean()
    every, ones = np.arange(len(steps)), np.ones((len(steps), 1))
    for _, members, rows, _ in rows_by_region(trainer, steps.state, every, ones):
        surprises[members] -= rows @ ridge(rows, surprises[members], 1)
    return surprises
