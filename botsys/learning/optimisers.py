"""Passes of stochastic gradient descent. Looked-up weights take theirs here, by Adagrad."""

from dataclasses import replace

import numpy as np

from botsys.learning.backpropagation import adam
from botsys.learning.losses import CHANCE, Loss, to_gradient
from botsys.models.encoded import EncodedModel, Options
from botsys.models.lookup import LookupModel, score_pick
from botsys.models.network import Network
from botsys.support.arrays import Floats, Ints
from botsys.support.compiled import kernel

ADAGRAD_RATE, ADAGRAD_START = 0.04, 1.0
BOLD_RATES = 0.12, 0.25
"""For a value model that picks the moves: a pattern's own weights, and those that it shares.

What is published of it is an average."""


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
        usual = BOLD_RATES if model.greedy and loss.kind == CHANCE else (ADAGRAD_RATE,) * 2
        rates = pace * np.repeat(usual, (terms.shape[1] + len(model.patterns.tuples), len(members)))
        _adagrad(*state, blocks, terms, entries, options, loss, order, rates)
        own[:] = weights[:, :, : own.shape[2]]
        starts = terms.shape[1] + model.patterns.offsets
        for member, shift in zip(members.tolist(), shifts.tolist(), strict=True):
            first, last = starts[member], starts[member + 1]
            own[:, :, first:last] += weights[:, :, first + shift : last + shift]
    else:
        assert isinstance(model, Network)
        blocks, terms = model.blocks[regions], model.term_scaling.apply(terms)
        adam(model, blocks, terms, options, loss, order, pace)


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
    rates: Floats,
) -> None:
    """A step at a time, so that rare fillings take long strides (Duchi et al., 2011).

    There is a rate for each of a step's terms and entries.
    """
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
                _nudge(own[column], own_squares[column], *inputs, gradient[option], rates)
        for place in range(features.shape[1]):
            column, slope = place - features.shape[1], 0.0
            for option in range(len(named)):
                slope += gradient[option] * features[option, place]
            if abs(slope) > 1e-4:
                _nudge(own[column], own_squares[column], *inputs, slope, rates)


@kernel
def _nudge(
    weights: Floats, squares: Floats, terms: Floats, entries: Ints, slope: float, rates: Floats
) -> None:
    for term in range(len(terms)):
        gradient = slope * terms[term]
        squares[term] += gradient * gradient
        weights[term] -= rates[term] * gradient / np.sqrt(squares[term] + ADAGRAD_START)
    for pattern in range(len(entries)):
        place, rate = np.uint64(len(terms) + entries[pattern]), rates[len(terms) + pattern]
        squares[place] += slope * slope
        weights[place] -= rate * slope / np.sqrt(squares[place] + ADAGRAD_START)
