"""The MLP family's fits: in each region, a hidden layer from a state and an option to a score."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
from sklearn.neural_network import MLPRegressor

from botsys.learning.advantages import step_scale
from botsys.learning.options import FitOptions
from botsys.models.model import Model
from botsys.steps.table import StepTable
from botsys.support.arrays import Floats, Ints

if TYPE_CHECKING:
    from botsys.learning.trainer import Trainer

HIDDEN_UNITS = 48
IMITATION_UPDATES, IMPROVEMENT_UPDATES = 2500, 250
"""Gradient steps for each region, so that a fit's cost does not grow with the logs."""
BATCH = 128
LEAST_CHANCE = 1e-4


def imitate(trainer: "Trainer", steps: StepTable) -> Model:
    """Fit the logged log-probabilities, each less the mean of its step's."""
    logits = _centred(np.log(steps.probabilities + LEAST_CHANCE), steps.owners)
    regions, columns, terms = trainer.layout.shape
    weights = np.zeros((regions, HIDDEN_UNITS, terms + columns + 2))
    for region, options, inputs in _inputs(trainer, steps, np.arange(len(logits))):
        weights[region] = _fit(None, inputs, logits[options], IMITATION_UPDATES)
    return trainer.model(weights, family="mlp")


def improve(trainer: "Trainer", model: Model, steps: StepTable, options: FitOptions) -> Model:
    """One step of mirror descent: train on toward the shrunk scores plus `rate` × the advantage.

    The fit is short, and that is what smooths the playouts' noise; `smoothing` is not needed.
    """
    played = np.flatnonzero(~np.isnan(steps.playouts))
    advantages = _centred(steps.playouts[played], steps.owners[played])
    weights = model.weights.copy()
    for region, places, inputs in _inputs(trainer, steps, played):
        own = weights[region]
        scores = np.maximum(inputs @ own[:, :-2].T + own[:, -2], 0) @ own[:, -1]
        gains = options.rate * step_scale(2**0.5 * advantages[places])
        targets = (1 - options.shrink) * scores + gains * advantages[places]
        weights[region] = _fit(own if own.any() else None, inputs, targets, IMPROVEMENT_UPDATES)
    return trainer.model(weights, family="mlp")


def _centred(values: Floats, owners: Ints) -> Floats:
    centred: Floats = values - np.bincount(owners, values)[owners] / np.bincount(owners)[owners]
    return centred


def _inputs(
    trainer: "Trainer", steps: StepTable, options: Ints
) -> Iterator[tuple[int, Ints, Floats]]:
    """A region, the places in `options` that fall in it, and their terms beside their columns."""
    regions, terms = trainer.expand(steps.state)
    owners = steps.owners[options]
    for region in np.unique(regions[owners]).tolist():
        places = np.flatnonzero(regions[owners] == region)
        yield (
            region,
            places,
            np.hstack(
                [terms[owners[places]], steps.columns(options[places], len(trainer.layout.columns))]
            ),
        )


def _fit(start: Floats | None, inputs: Floats, targets: Floats, updates: int) -> Floats:
    """A row for each hidden unit: its input weights, its bias, then its weight in the score."""
    # The optimiser needs inputs of about one size. Stored weights take them as they come.
    middle, spread = inputs.mean(axis=0), np.maximum(inputs.std(axis=0), 1)
    rows = np.resize(np.random.default_rng(0).permutation(len(inputs)), updates * BATCH)
    scaled, targets = ((inputs - middle) / spread).astype(np.float32), targets.astype(np.float32)
    network = MLPRegressor(
        hidden_layer_sizes=(HIDDEN_UNITS,),
        batch_size=BATCH,
        learning_rate_init=0.003,
        random_state=0,
    )
    for lap, part in enumerate(np.split(rows, updates // 50)):
        if lap == 0 and start is not None:
            # scikit-learn takes starting weights only from an earlier fit, so make one to replace.
            network.partial_fit(scaled[part[:BATCH]], targets[part[:BATCH]])
            network.coefs_[0][:] = (start[:, :-2] * spread).T
            network.intercepts_[0][:] = start[:, -2] + start[:, :-2] @ middle
            network.coefs_[1][:, 0], network.intercepts_[1][:] = start[:, -1], 0
        network.partial_fit(scaled[part], targets[part])
    hidden = network.coefs_[0].T / spread
    # The output's own bias is the same for every option, so no probability depends on it.
    return np.column_stack([hidden, network.intercepts_[0] - hidden @ middle, network.coefs_[1]])
