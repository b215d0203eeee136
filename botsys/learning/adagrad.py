"""Train a `LookupModel` by Adagrad (Duchi et al., 2011), one logged step at a time."""

from dataclasses import replace

import numpy as np

from botsys.learning.adam import Gradient, minibatches
from botsys.learning.losses import LINEAR, Loss, to_gradient
from botsys.models.encoded import Options
from botsys.models.lookup import LookupModel, score_pick
from botsys.support.arrays import Floats, Ints
from botsys.support.compiled import kernel

RATES = (0.04, 0.04)
"""Learning rates: for a pattern's own weights, and for those shared by patterns of its shape."""
GREEDY_VALUE_RATES = (0.08, 0.08)
"""`RATES` for a value model that picks the moves in a game for a win. They are higher, since the
model must keep up with its own changing play."""
FIRST_SUM = 1.0
"""Adagrad's initial accumulator: it is added to each sum of squared gradients."""


class Adagrad:
    """Trains `self.model`, a copy of `model`. `memory` sums each weight's squared gradients."""

    def __init__(self, model: LookupModel, memory: Floats | None = None) -> None:
        self.model = replace(model, weights=model.weights.copy(), step=None)
        is_greedy = (
            model.valuation and model.valuation.picks_moves and model.valuation.goal == "win"
        )
        self._rates = GREEDY_VALUE_RATES if is_greedy else RATES
        blocks, columns, inputs = model.shape
        self._shape = blocks, columns, inputs + model.patterns.alike.entries
        self.memory = np.zeros(np.prod(self._shape)) if memory is None else memory.copy()

    def fit(
        self, regions: Ints, terms: Floats, options: Options, loss: Loss, order: Ints, scale: float
    ) -> None:
        """Learn from the steps in `order`. `scale` multiplies the learning rates.

        Patterns of one shape also learn together, through shared weights. These start at 0 in each
        call, and are added to each pattern's own weights at its end.
        """
        model = self.model
        own, (members, shifts, common) = model.weights.reshape(model.shape), model.patterns.alike
        weights = np.concatenate([own, np.zeros((*own.shape[:2], common))], axis=2)
        blocks, terms, entries = model.inputs(regions, terms)
        entries = np.hstack([entries, entries[:, members] + shifts])
        counts = terms.shape[1] + len(model.patterns.tuples), len(members)
        rates, sums = scale * np.repeat(self._rates, counts), self.memory.reshape(self._shape)
        _descend(weights, sums, blocks, terms, entries, model.scaled(options), loss, order, rates)
        own[:] = weights[:, :, : own.shape[2]]
        starts = terms.shape[1] + model.patterns.offsets
        for member, shift in zip(members.tolist(), shifts.tolist(), strict=True):
            first, last = starts[member], starts[member + 1]
            own[:, :, first:last] += weights[:, :, first + shift : last + shift]

    def minimise(
        self,
        regions: Ints,
        terms: Floats,
        options: Options,
        gradient: Gradient,
        order: Ints,
        scale: float,
    ) -> None:
        """As `Adam.minimise`, for a policy.

        Patterns share no weights here, since the best option depends on where a pattern lies.
        """
        model, sums = self.model, self.memory.reshape(self._shape)
        weights = model.weights.reshape(model.shape)
        rates = np.full(len(model.term_scaling) + len(model.patterns.tuples), scale * RATES[0])
        for batch, own in minibatches(options, order):
            seen, steps = (regions[batch.steps], terms[batch.steps]), np.arange(len(batch.steps))
            loss = Loss(LINEAR, gradient(batch, model.option_scores(*seen, own)))
            _descend(weights, sums, *model.inputs(*seen), model.scaled(own), loss, steps, rates)


@kernel
def _descend(
    weights: Floats,
    sums: Floats,
    blocks: Ints,
    terms: Floats,
    entries: Ints,
    options: Options,
    loss: Loss,
    order: Ints,
    rates: Floats,
) -> None:
    """One Adagrad update for each step in `order`. `rates` has one for each term and entry."""
    room = np.empty(np.diff(options.bounds).max())
    for step in order:
        first, last = options.bounds[step], options.bounds[step + 1]
        named, features = options.named[first:last], options.features[first:last]
        own, own_sums = weights[blocks[step]], sums[blocks[step]]
        gradient, inputs = room[: last - first], (terms[step], entries[step])
        score_pick(own, *inputs, named, features, gradient)
        to_gradient(loss.kind, loss.labels[first:last], gradient)
        for option, column in enumerate(named):
            if column >= 0 and abs(gradient[option]) > 1e-4:
                _nudge(own[column], own_sums[column], *inputs, gradient[option], rates)
        for place in range(features.shape[1]):
            column, slope = place - features.shape[1], 0.0
            for option in range(len(named)):
                slope += gradient[option] * features[option, place]
            if abs(slope) > 1e-4:
                _nudge(own[column], own_sums[column], *inputs, slope, rates)


@kernel
def _nudge(
    weights: Floats, sums: Floats, terms: Floats, entries: Ints, slope: float, rates: Floats
) -> None:
    for term in range(len(terms)):
        gradient = slope * terms[term]
        sums[term] += gradient * gradient
        weights[term] -= rates[term] * gradient / np.sqrt(sums[term] + FIRST_SUM)
    for pattern in range(len(entries)):
        place, rate = np.uint64(len(terms) + entries[pattern]), rates[len(terms) + pattern]
        sums[place] += slope * slope
        weights[place] -= rate * slope / np.sqrt(sums[place] + FIRST_SUM)
