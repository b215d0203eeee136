"""Fit an `EncodedModel` policy to the logged probabilities, by gradient descent."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from botsys.learning.advantages import step_scale
from botsys.learning.feature_map import FeatureMap
from botsys.learning.losses import CROSS_ENTROPY, Loss, softmax_by_step
from botsys.learning.optimisers import Optimiser, optimiser_for, options_of, shuffled
from botsys.learning.options import FitOptions
from botsys.models.encoded import EncodedModel
from botsys.steps.table import StepTable
from botsys.support.arrays import Floats, Ints

STEPS_AT_ONCE = 16_384
"""About how many steps are in each part that `annealed` yields."""
NUMBERS_AT_ONCE = 2_500_000
"""About the most numbers in a part. A fit holds several copies, so wide steps get smaller parts."""
FEWEST_PARTS = 4
"""The learning rate falls only between parts, so even a short fit has this many."""
MIRROR_SAMPLES, MIRROR_RATE = 40_000, 0.75


def annealed(steps: StepTable, options: FitOptions) -> Iterator[tuple[StepTable, float]]:
    """Shuffled parts of the steps, and for each a learning rate scale that falls toward 0.

    The shuffle is fixed, so that a fit depends on its steps alone.
    """
    samples = min(options.passes * len(steps), options.most_samples)
    order = shuffled(len(steps), samples, np.random.default_rng(0))
    numbers = samples * (steps.state.size + steps.candidates.size) // len(steps)
    parts = min(max(samples // STEPS_AT_ONCE, numbers // NUMBERS_AT_ONCE, FEWEST_PARTS), samples)
    for number, part in enumerate(np.array_split(order, parts)):
        yield steps.take(part), options.learning_rate_scale * (1 - number / parts)


def imitate(
    trainer: FeatureMap, model: EncodedModel, steps: StepTable, options: FitOptions
) -> EncodedModel:
    """Minimise the cross entropy, starting from `model`."""
    optimiser = optimiser_for(model)
    for part, scale in annealed(steps, options):
        imitate_once(trainer, optimiser, part, np.arange(len(part)), scale)
    return optimiser.model


def imitate_once(
    trainer: FeatureMap, optimiser: Optimiser, steps: StepTable, order: Ints, scale: float
) -> None:
    """One pass of `imitate` over the steps, in this order."""
    terms = trainer.terms_for(optimiser.model, steps.state)
    optimiser.fit(*terms, options_of(steps), Loss(CROSS_ENTROPY, steps.probabilities), order, scale)


def mirror_step(
    trainer: FeatureMap, model: EncodedModel, steps: StepTable, options: FitOptions
) -> EncodedModel:
    """One step of mirror descent: fit `model` to its shrunk logits plus rate × advantage.

    The fit is kept short, which smooths the noise in the playouts' advantages.
    """
    owners, played = steps.owners, ~np.isnan(steps.playouts)
    means = np.bincount(owners, np.nan_to_num(steps.playouts)) / np.bincount(owners, played).clip(1)
    advantages = np.nan_to_num(steps.playouts - means[owners])
    scores = _scores(trainer, model, steps) * (1 - options.shrink)
    scores += options.rate * step_scale(2 * advantages[played]) * advantages
    labelled = replace(steps, probabilities=softmax_by_step(scores, options_of(steps).bounds))
    short = FitOptions(
        passes=MIRROR_SAMPLES, most_samples=MIRROR_SAMPLES, learning_rate_scale=2 * MIRROR_RATE
    )
    return imitate(trainer, model, labelled, short)


def divergence(
    trainer: FeatureMap, model: EncodedModel, other: EncodedModel, steps: StepTable
) -> float:
    """The KL divergence KL(model ‖ other), averaged over these steps."""
    bounds = options_of(steps).bounds
    own, theirs = (
        softmax_by_step(_scores(trainer, each, steps), bounds) + 1e-12 for each in (model, other)
    )
    return float(own @ np.log(own / theirs)) / len(steps)


def _scores(trainer: FeatureMap, model: EncodedModel, steps: StepTable) -> Floats:
    return model.option_scores(*trainer.terms_for(model, steps.state), options_of(steps))
