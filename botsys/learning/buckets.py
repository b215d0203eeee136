"""The base trainer of a Q-table."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise, product

import numpy as np

from botsys.engine.spec import GameSpec
from botsys.learning.options import FitOptions
from botsys.learning.trainer import Trainer
from botsys.models.model import Model
from botsys.steps.table import StepTable
from botsys.support.arrays import Floats, Ints
from botsys.support.compiled import kernel


class BucketTrainer(Trainer):
    """A table as a linear model: a region for each bucket of states, and a bias for each option.

    Its `model_set` names the learner that fills it, and its `columns` are the options, in order.
    """

    terms = ("bias",)
    buckets: Mapping[str, tuple[float, ...]]
    """For some of the game's features, the values at which a new bucket starts."""

    def __init__(self, game: GameSpec) -> None:
        labels = [_labels(feature, edges) for feature, edges in self.buckets.items()]
        self.regions = tuple(", ".join(parts) for parts in product(*labels))
        super().__init__(game)

    def expand(self, state: Floats) -> tuple[Ints, Floats]:
        regions = np.zeros(len(state), np.int64)
        for feature, edges in self.buckets.items():
            values = state[:, self.features.index(feature)]
            regions = regions * (len(edges) + 1) + np.searchsorted(edges, values, side="right")
        return regions, np.ones((len(state), 1))

    def fit(self, steps: StepTable, options: FitOptions) -> Model:
        """Q-learning (Watkins, 1989) on whole episodes, from the table in `options.start`."""
        return self.model(self.partial_fit(steps, options).weights, greedy=True)

    def partial_fit(self, steps: StepTable, options: FitOptions) -> Model:
        start = options.start or self.model(np.zeros(self.layout.shape), greedy=True)
        weights, buckets = start.weights.copy(), self.expand(steps.state)[0]
        _, episodes = np.unique(steps.episodes, return_inverse=True)
        targets = np.zeros(len(steps))
        targets[episodes] = steps.rewards
        bounds = np.append(steps.first_options, len(steps.named))
        table, actions = weights[:, :, 0], steps.named[steps.actions]
        moves = episodes, buckets, actions, bounds, steps.named
        _update(table, *moves, targets, options.rate, options.discount)
        return replace(start, weights=weights)


@kernel
def _update(
    table: Floats,
    episodes: Ints,
    buckets: Ints,
    actions: Ints,
    bounds: Ints,
    legal: Ints,
    targets: Floats,
    rate: float,
    discount: float,
) -> None:
    """Move every step's value toward that of its seat's next state, or toward its final reward.

    Waiting is a step like any other. Steps are taken last first, so that one pass carries a reward
    back through its whole episode.
    """
    for step in range(len(episodes) - 1, -1, -1):
        values, action = table[buckets[step]], actions[step]
        values[action] += rate * (targets[episodes[step]] - values[action])
        targets[episodes[step]] = discount * values[legal[bounds[step] : bounds[step + 1]]].max()


def _labels(feature: str, edges: tuple[float, ...]) -> list[str]:
    between = (f"{low} ≤ {feature} < {high}" for low, high in pairwise(edges))
    return [f"{feature} < {edges[0]}", *between, f"{feature} ≥ {edges[-1]}"]
