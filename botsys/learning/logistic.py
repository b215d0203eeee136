"""The logistic family's fits. Regions share no weights, so each is a regression of its own."""

import logging

import numpy as np

from botsys.learning.advantages import step_scale
from botsys.learning.basis import Basis
from botsys.learning.comparisons import Comparisons, rows_by_region
from botsys.learning.feature_map import FeatureMap
from botsys.learning.options import FitOptions
from botsys.learning.regressions import classify, ridge
from botsys.models.model import Model
from botsys.steps.table import StepTable
from botsys.support.arrays import Floats

WIDEST_LOGISTIC = 600
"""Past this many weights in a region, imitation is by least squares."""

logger = logging.getLogger(__name__)


def imitate(trainer: FeatureMap, steps: StepTable) -> Model:
    """Fit the logged probabilities as soft labels: the average of the policies that played."""
    basis = Basis(trainer, steps)
    pairs = Comparisons(trainer, basis.steps)
    taken, other = steps.probabilities[pairs.taken], steps.probabilities[pairs.other]
    if len(trainer.layout.terms) * len(trainer.layout.columns) > WIDEST_LOGISTIC:
        return basis.model(_fit_log_odds(trainer, pairs, taken, other))
    labels = np.divide(taken, taken + other, out=np.full(len(taken), 0.5), where=taken + other > 0)
    return basis.model(_classify(trainer, pairs, labels, pairs.weights(), C=100))


def improve(trainer: FeatureMap, model: Model, steps: StepTable, options: FitOptions) -> Model:
    """One step of mirror descent: shrink the logits a little, and add the rate × the advantage.

    Playouts are noisy, so their advantages are smoothed by a ridge fit on the model's features.
    That makes the new logits linear in those features, and the step a sum of weights.
    """
    basis = Basis(trainer, steps)
    pairs = Comparisons(trainer, basis.steps, among=~np.isnan(steps.playouts))
    advantages = steps.playouts[pairs.taken] - steps.playouts[pairs.other]
    counts, kept, step = pairs.weights(), model.weights.copy(), np.zeros(model.weights.shape)
    for region, members, rows, scale in pairs.by_region():
        smoothed = ridge(rows, advantages[members], options.smoothing, counts[members])
        size = options.rate * step_scale(advantages[members])
        kept[region] *= 1 - options.shrink
        step[region] = size * smoothed.reshape(scale.shape) / scale
    return basis.model(step, kept)


def copy_winners(trainer: FeatureMap, steps: StepTable) -> Model | None:
    """GEMP's labels: the action after a win, the opposite after a loss. The model is greedy."""
    basis = Basis(trainer, steps)
    pairs = Comparisons(trainer, basis.steps)
    won = steps.rewards[pairs.step] > 0
    if steps.are_alike(np.where(won, pairs.taken, pairs.other)):
        logger.warning("%s is skipped: its steps have one class only", trainer.name)
        return None
    counts = pairs.shares(np.ones(len(won)))
    return basis.model(_classify(trainer, pairs, won.astype(np.float64), counts, C=1), greedy=True)


def predict_rewards(trainer: FeatureMap, steps: StepTable) -> Model:
    """Fit the reward, from -1 to 1, of the option that was taken. Scores are its log-odds."""
    taken = steps.columns(steps.actions, len(trainer.layout.columns))
    labels, weights = (1 + steps.rewards.clip(-1, 1)) / 2, np.zeros(trainer.layout.shape)
    every = np.arange(len(steps))
    for region, members, rows, scale in rows_by_region(trainer, steps.state, every, taken):
        fitted = classify(rows, labels[members], np.ones(len(members)), C=10)
        weights[region] = fitted.reshape(scale.shape) / scale
    return trainer.model(weights)


def _classify(
    trainer: FeatureMap, pairs: Comparisons, labels: Floats, counts: Floats, C: float
) -> Floats:
    weights = np.zeros(trainer.layout.shape)
    for region, members, rows, scale in pairs.by_region():
        fitted = classify(rows, labels[members], counts[members], C)
        weights[region] = fitted.reshape(scale.shape) / scale
    return weights


def _fit_log_odds(trainer: FeatureMap, pairs: Comparisons, taken: Floats, other: Floats) -> Floats:
    """Least squares on the labels' log-odds, for a wide model.

    Near-certain labels give an iterative logistic solver almost no gradient, so it would stop
    having forgotten the very moves that the policy was surest of.
    """
    log_odds = np.log(taken + 1e-30) - np.log(other + 1e-30)
    weights = np.zeros(trainer.layout.shape)
    for region, members, rows, scale in pairs.by_region():
        weights[region] = ridge(rows, log_odds[members], 0.1).reshape(scale.shape) / scale
    return weights
