"""How a network learns: by Adam, on the gradients of batches, in single precision for speed."""

import numpy as np

from botsys.learning.losses import Loss, to_gradient
from botsys.models.encoded import Options
from botsys.models.network import Network, Shape, layers, read_option
from botsys.support.arrays import Floats, Ints
from botsys.support.compiled import kernel

PRECISION: type = np.float32
RATE, BATCH = 0.005, 256
MOMENTUM, MEMORY = np.float32(0.9), np.float32(0.995)
NOISE = np.float32(1e-12)
"""Added to every slope. An idle weight's sums would else fade to denormals, which are slow."""


def adam(
    model: Network,
    blocks: Ints,
    terms: Floats,
    options: Options,
    loss: Loss,
    order: Ints,
    pace: float,
) -> None:
    """Kingma and Ba, 2015. The momentum starts from rest, which stands in for a warm-up."""
    assert model.squares is not None
    weights: Floats = model.weights.astype(PRECISION)
    squares: Floats = model.squares.astype(PRECISION)
    inputs, momentum = inputs_of(model.shape, blocks, terms, PRECISION), np.zeros_like(weights)
    for steps in np.array_split(order, -(-len(order) // BATCH)):
        slopes = gradient(weights, model.shape, inputs, options, loss, steps)
        if slopes.any():  # With nothing to learn, Adam would blow NOISE up until units die.
            _step(weights, squares, momentum, slopes, np.float32(pace * RATE))
    model.weights[:], model.squares[:] = weights, squares


def inputs_of(shape: Shape, blocks: Ints, terms: Floats, precision: type) -> Floats:
    """What the first layer multiplies: the terms, and then a 1 in their block's place."""
    inputs: Floats = np.zeros((len(terms), shape[0] + shape[1]), precision)
    inputs[:, : shape[0]], inputs[np.arange(len(terms)), shape[0] + blocks] = terms, 1
    return inputs


def gradient(
    weights: Floats, shape: Shape, inputs: Floats, options: Options, loss: Loss, steps: Ints
) -> Floats:
    """Of these steps' summed loss. A name with d_ is the gradient of the one without."""
    slopes, inputs = np.zeros_like(weights), inputs[steps]
    first, second, inward, outward = layers(weights, shape)
    d_first, d_second, d_inward, d_outward = layers(slopes, shape)
    state = np.maximum(inputs @ first, 0)
    shared = state @ second[:-1] + second[-1]
    d_shared = _through_options(shared, inward, outward, d_inward, d_outward, options, loss, steps)
    np.matmul(state.T, d_shared, out=d_second[:-1])
    d_second[-1] = d_shared.sum(axis=0)
    np.matmul(inputs.T, (d_shared @ second[:-1].T) * (state > 0), out=d_first)
    return slopes


@kernel
def _through_options(
    shared: Floats,
    inward: Floats,
    outward: Floats,
    d_inward: Floats,
    d_outward: Floats,
    options: Options,
    loss: Loss,
    steps: Ints,
) -> Floats:
    """Score each step's options, add to their layers' gradients, and return that of `shared`."""
    bounds, named, features = options
    most, units = (bounds[steps + 1] - bounds[steps]).max(), shared.shape[1]
    hidden, output = np.empty((most, units), shared.dtype), np.empty((most, units), shared.dtype)
    d_hidden, d_output = np.empty_like(shared[0]), np.empty_like(shared[0])
    scores, d_shared, zero = np.empty(most), np.zeros_like(shared), shared.dtype.type(0)
    for row in range(len(steps)):
        step = steps[row]
        start, count = bounds[step], bounds[step + 1] - bounds[step]
        for n in range(count):
            name, numbers = named[start + n], features[start + n]
            scores[n] = read_option(
                inward, outward, shared[row], name, numbers, hidden[n], output[n]
            )
        to_gradient(loss, step, start, scores[:count])
        for n in range(count):
            slope = shared.dtype.type(scores[n])
            for unit in range(units):
                d_hidden[unit] = slope * output[n, unit] if hidden[n, unit] > 0 else zero
                d_output[unit] = slope * hidden[n, unit]
            for unit in range(units):
                d_shared[row, unit] += d_hidden[unit]
            _add_to_row(d_outward, len(inward), d_output, 1)
            if named[start + n] >= 0:
                _add_to_row(d_inward, named[start + n], d_hidden, 1)
                _add_to_row(d_outward, named[start + n], d_output, 1)
            for place in range(features.shape[1]):
                number = features[start + n, place]
                if number != 0:
                    column = len(inward) - features.shape[1] + place
                    _add_to_row(d_inward, column, d_hidden, number)
                    _add_to_row(d_outward, column, d_output, number)
    return d_shared


@kernel
def _add_to_row(matrix: Floats, row: int, vector: Floats, factor: float) -> None:
    for place in range(len(vector)):
        matrix[np.uint64(row), place] += matrix.dtype.type(factor) * vector[place]


@kernel
def _step(
    weights: Floats, squares: Floats, momentum: Floats, slopes: Floats, rate: np.float32
) -> None:
    one, share, floor = np.float32(1), np.float32(1 / BATCH), np.float32(1e-6)
    for place in range(len(weights)):
        slope = slopes[place] * share + NOISE
        momentum[place] = MOMENTUM * momentum[place] + (one - MOMENTUM) * slope
        squares[place] = MEMORY * squares[place] + (one - MEMORY) * slope * slope
        size = max(np.sqrt(squares[place]), abs(momentum[place])) + floor
        weights[place] -= rate * momentum[place] / size
