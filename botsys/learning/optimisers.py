"""What the two optimisers are given, and which of them a model needs."""

import numpy as np

from botsys.learning.adagrad import Adagrad
from botsys.learning.adam import Adam
from botsys.models.encoded import EncodedModel, Options
from botsys.models.lookup import LookupModel
from botsys.models.network import Network
from botsys.steps.table import StepTable
from botsys.support.arrays import Floats, Ints

Optimiser = Adam | Adagrad


def optimiser_for(model: EncodedModel, memory: Floats | None = None) -> Optimiser:
    """Adam for a network, Adagrad for a `LookupModel`. Either trains a copy of the model."""
    if isinstance(model, Network):
        return Adam(model, memory)
    assert isinstance(model, LookupModel)
    return Adagrad(model, memory)


def options_of(steps: StepTable) -> Options:
    return Options(np.append(steps.first_options, len(steps.named)), steps.named, steps.candidates)


def shuffled(count: int, length: int, rng: np.random.Generator) -> Ints:
    """`length` indices below `count`: one random permutation after another, as in epochs."""
    return np.concatenate([rng.permutation(count) for _ in range(-(-length // count))])[:length]
