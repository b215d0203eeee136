"""Passes of stochastic gradient descent: Adagrad for looked-up weights, and Adam for networks."""

from dataclasses import replace

import numpy as np

from botsys.learning.losses import CHANCE, Loss, to_gradient
from botsys.models.encoded import EncodedModel, Options
from botsys.models.lookup import LookupModel, score_pick
from botsys.models.network import Network, Shape, layers, read_option, read_state
from botsys.support.arrays import Floats, Ints
from botsys.support.compiled import kernel

ADAGRAD_RATE, ADAGRAD_START = 0.04, 1.0
BOLD_RATE = 0.25
"""For a value model that picks the moves. What is published of it is an average."""
ADAM_RATE, BATCH = 0.005, 256
MOMENTUM, MEMORY = 0.9, 0.995


def learning_copy(model: EncodedModel) -> EncodedModel:
    """A copy for `descend` to change."""
    squares = np.zeros(model.square_count()) if model.squares is None else model.squares.copy()
    return replace(model, weights=model.weights.copy(), squares=squares, step=None)


def descend(
    model: EncodedModel,
    regions: Ints,
    terms: Floats,
    options: Options,
    loss: Loss,
    order: Ints,
    pace: float,
) -> None:
    """Learn from these steps in this order, in place. `pace` multiplies the usual step size."""
    assert model.squares is not None
    options = model.scaled(options)
    if isinstance(model, LookupModel):
        # Patterns of one shape also learn together, through weights that they have in common.
        # Those last only for this pass, and are then added to each pattern's own.
        own, (members, shifts, common) = model.weights.reshape(model.shape), model.patterns.alike
        weights = np.concatenate([own, np.zeros((*own.shape[:2], common))], axis=2)
        blocks, terms, entries = model.inputs(regions, terms)
        entries = np.hstack([entries, entries[:, members] + shifts])
        state = weights, model.squares.reshape(model.square_shape)
        rate = pace * (BOLD_RATE if model.greedy and loss.kind == CHANCE else ADAGRAD_RATE)
        _adagrad(*state, blocks, terms, entries, options, loss, order, rate)
        own[:] = weights[:, :, : own.shape[2]]
        starts = terms.shape[1] + model.patterns.offsets
        for member, shift in zip(members.tolist(), shifts.tolist(), strict=True):
            first, last = starts[member], starts[member + 1]
            own[:, :, first:last] += weights[:, :, first + shift : last + shift]
    else:
        assert isinstance(model, Network)
        blocks, terms = model.blocks[regions], model.term_scaling.apply(terms)
        _adam(
            model.weights,
            model.squares,
            model.shape,
            blocks,
            terms,
            options,
            loss,
            order,
            pace * ADAM_RATE,
        )


@kernel
def _adagrad(
    weights: Floats,
    squares: Floats,
    blocks: Ints,
    terms: Floats,
    entries: Ints,
    options: Options,
    loss: Loss,
    order: Ints,
    rate: float,
) -> None:
    """A step at a time, so that rare fillings take long strides (Duchi et al., 2011)."""
    room = np.empty(np.diff(options.bounds).max())
    for step in order:
        first, last = options.bounds[step], options.bounds[step + 1]
        named, features = options.named[first:last], options.features[first:last]
        own, own_squares = weights[blocks[step]], squares[blocks[step]]
        gradient, inputs = room[: last - first], (terms[step], entries[step])
        score_pick(own, *inputs, named, features, gradient)
        to_gradient(loss, step, first, gradient)
        for option, column in enumerate(named):
            if column >= 0 and abs(gradient[option]) > 1e-4:
                _nudge(own[column], own_squares[column], *inputs, gradient[option], rate)
        for place in range(features.shape[1]):
            column, slope = place - features.shape[1], 0.0
            for option in range(len(named)):
                slope += gradient[option] * features[option, place]
            if abs(slope) > 1e-4:
                _nudge(own[column], own_squares[column], *inputs, slope, rate)


@kernel
def _nudge(
    weights: Floats, squares: Floats, terms: Floats, entries: Ints, slope: float, rate: float
) -> None:
    for term in range(len(terms)):
        gradient = slope * terms[term]
        squares[term] += gradient * gradient
        weights[term] -= rate * gradient / np.sqrt(squares[term] + ADAGRAD_START)
    for entry in entries:
        place = np.uint64(len(terms) + entry)
        squares[place] += slope * slope
        weights[place] -= rate * slope / np.sqrt(squares[place] + ADAGRAD_START)


@kernel
def _adam(
    weights: Floats,
    squares: Floats,
    shape: Shape,
    blocks: Ints,
    terms: Floats,
    options: Options,
    loss: Loss,
    order: Ints,
    rate: float,
) -> None:
    """Kingma and Ba, 2015. The momentum starts from rest, which stands in for a warm-up."""
    gradient, momentum = np.zeros(len(weights)), np.zeros(len(weights))
    batches = -(-len(order) // BATCH)
    for batch in range(batches):
        steps = order[len(order) * batch // batches : len(order) * (batch + 1) // batches]
        _backpropagate(weights, gradient, shape, blocks, terms, options, loss, steps)
        for place in range(len(weights)):
            slope, gradient[place] = gradient[place] / BATCH, 0
            momentum[place] = MOMENTUM * momentum[place] + (1 - MOMENTUM) * slope
            squares[place] = MEMORY * squares[place] + (1 - MEMORY) * slope * slope
            size = max(np.sqrt(squares[place]), abs(momentum[place])) + 1e-6
            weights[place] -= rate * momentum[place] / size


@kernel
def _backpropagate(
    weights: Floats,
    gradient: Floats,
    shape: Shape,
    blocks: Ints,
    terms: Floats,
    options: Options,
    loss: Loss,
    steps: Ints,
) -> None:
    """Add these steps' gradients. A name with d_ is the gradient of the one without."""
    first, second, inward, outward = layers(weights, shape)
    d_first, d_second, d_inward, d_outward = layers(gradient, shape)
    bounds, named, features = options
    most = (bounds[steps + 1] - bounds[steps]).max()
    state, d_state = np.empty(shape[3]), np.empty(shape[3])
    shared, d_shared, d_hidden = np.empty(shape[4]), np.empty(shape[4]), np.empty(shape[4])
    hidden, output, scores = np.empty((most, shape[4])), np.empty((most, shape[4])), np.empty(most)
    for step in steps:
        start, count = bounds[step], bounds[step + 1] - bounds[step]
        read_state(first, second, terms[step], blocks[step], state, shared)
        for n in range(count):
            scores[n] = read_option(
                inward, outward, shared, named[start + n], features[start + n], hidden[n], output[n]
            )
        to_gradient(loss, step, start, scores[:count])

        d_shared[:] = 0
        for n in range(count):
            for unit in range(len(shared)):
                d_hidden[unit] = scores[n] * output[n, unit] * (hidden[n, unit] > 0)
                d_shared[unit] += d_hidden[unit]
            _add_to_row(d_outward, len(inward), hidden[n], scores[n])
            if named[start + n] >= 0:
                _add_to_row(d_inward, named[start + n], d_hidden, 1.0)
                _add_to_row(d_outward, named[start + n], hidden[n], scores[n])
            for place in range(features.shape[1]):
                number = features[start + n, place]
                if number != 0:
                    column = len(inward) - features.shape[1] + place
                    _add_to_row(d_inward, column, d_hidden, number)
                    _add_to_row(d_outward, column, hidden[n], number * scores[n])
        _add_to_row(d_second, len(state), d_shared, 1.0)
        for unit in range(len(state)):
            total = 0.0
            if state[unit] > 0:
                _add_to_row(d_second, unit, d_shared, state[unit])
                for place in range(len(shared)):
                    total += second[unit, place] * d_shared[place]
            d_state[unit] = total
        _add_to_row(d_first, terms.shape[1] + blocks[step], d_state, 1.0)
        for term in range(terms.shape[1]):
            if terms[step, term] != 0:
                _add_to_row(d_first, term, d_state, terms[step, term])


@kernel
def _add_to_row(matrix: Floats, row: int, vector: Floats, factor: float) -> None:
    for place in range(len(vector)):
        matrix[np.uint64(row), place] += factor * vector[place]
