"""Read the networks of model format 1."""

from dataclasses import replace

import numpy as np

from botsys.models.encoding import Scaling
from botsys.models.model import Model
from botsys.models.network import Network

NO_LIMIT = 1e300


def from_one_hidden_layer(old: Model) -> Network:
    """Convert format 1's mlp, one hidden layer for each region, to a `Network` that scores alike.

    The new first layer passes each term on as relu(x) and relu(-x). The second holds the old units
    of all regions side by side, and a large negative weight shuts off those of the other regions.
    """
    (regions, units, _), (_, columns, terms) = old.weights.shape, old.layout.shape
    model = Network(
        **vars(old),
        term_scaling=Scaling(np.zeros(terms), np.ones(terms), NO_LIMIT),
        column_scaling=Scaling(np.zeros(columns), np.ones(columns), NO_LIMIT),
        blocks=np.arange(regions),
        units=(2 * terms + regions, regions * units),
    )
    model = replace(model, weights=np.zeros(model.weight_count()))
    first, second, inward, outward = model.layers[:4]
    first[:terms, : 2 * terms] = np.hstack([np.eye(terms), -np.eye(terms)])
    first[terms:, 2 * terms :] = np.eye(regions)
    rows = old.weights.reshape(regions * units, -1).T
    second[: 2 * terms] = np.vstack([rows[:terms], -rows[:terms]])
    second[2 * terms : -1] = -1e30 * (1 - np.eye(regions)).repeat(units, axis=1)
    inward[:], second[-1], outward[-1] = rows[terms:-2], rows[-2], rows[-1]
    return model
