"""The base trainer of a Q-table."""

from collections.abc import Mapping
from itertools import pairwise, product

import numpy as np

from botsys.engine.spec import GameSpec
from botsys.learning.trainer import Trainer
from botsys.support.arrays import Floats, Ints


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


def _labels(feature: str, edges: tuple[float, ...]) -> list[str]:
    between = (f"{low} ≤ {feature} < {high}" for low, high in pairwise(edges))
    return [f"{feature} < {edges[0]}", *between, f"{feature} ≥ {edges[-1]}"]
