"""How a network learns: backpropagation and Adam (Kingma and Ba, 2015), in single precision."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from botsys.learning.losses import Loss, batch_gradient
from botsys.models.encoded import Options
from botsys.models.network import Activations, Network, read_option, score_options
from botsys.support.arrays import Floats, Ints
from botsys.support.compiled import kernel

RATE, BATCH = 0.002, 256
FEWEST_BATCHES, SMALLEST_BATCH = 12, 32
"""Few steps are cut into smaller batches. Adam moves a weight by at most RATE for each batch, so
the model of a decision that is seldom asked would otherwise fall behind the rest."""
FIRST_DECAY, SECOND_DECAY = np.float32(0.9), np.float32(0.995)
MEANS_PACE = 0.01
"""How far each batch moves the running means of the layers' inputs."""
NOISE = np.float32(1e-12)
"""Added to every gradient. An unused weight's moments would otherwise decay to slow denormals."""


class Minibatch(NamedTuple):
    steps: Ints
    options: Ints
    """The rows of those steps' options, concatenated in the order of `steps`."""
    bounds: Ints
    """The options of step i are `options[bounds[i] : bounds[i + 1]]`."""


Gradient = Callable[[Minibatch, Floats], Floats]
"""From the scores of a minibatch's options to the loss's gradient with respect to them."""


def minibatches(options: Options, order: Ints) -> Iterator[tuple[Minibatch, Options]]:
    sizes = np.diff(options.bounds)
    count = max(-(-len(order) // BATCH), min(len(order) // SMALLEST_BATCH, FEWEST_BATCHES))
    for steps in np.array_split(order, count):
        bounds = np.append(0, sizes[steps].cumsum())
        rows = np.arange(bounds[-1]) + (options.bounds[steps] - bounds[:-1]).repeat(sizes[steps])
        own = Options(bounds, options.named[rows], options.features[rows])
        yield Minibatch(steps, rows, bounds), own


class Adam:
    """Trains `self.model`, a copy of `model`.

    `memory` is the first and second moments, and then the mean of each hidden layer's inputs.
    """

    def __init__(self, model: Network, memory: Floats | None = None) -> None:
        self.model = replace(model, weights=model.weights.astype(np.float32), step=None)
        first, second, _, _, records = model.layers
        sizes = [*[len(model.weights)] * 2, len(first), len(second) - 1]
        sizes += [len(own) for own, _ in records]
        memory = np.zeros(sum(sizes)) if memory is None else memory
        self.memory: Floats = memory.astype(np.float32)
        self._first, self._second, *self._means = np.split(self.memory, np.cumsum(sizes)[:-1])

    def fit(
        self, regions: Ints, terms: Floats, options: Options, loss: Loss, order: Ints, scale: float
    ) -> None:
        def gradient(batch: Minibatch, scores: Floats) -> Floats:
            return batch_gradient(loss.kind, loss.labels[batch.options], batch.bounds, scores)

        self.minimise(regions, terms, options, gradient, order, scale)

    def minimise(
        self,
        regions: Ints,
        terms: Floats,
        options: Options,
        gradient: Gradient,
        order: Ints,
        scale: float,
    ) -> None:
        """Learn from the steps in this order. `scale` multiplies the usual learning rate."""
        model = self.model
        inputs, options = model.inputs(regions, terms), model.scaled(options)
        rate = np.float32(scale * RATE)
        for batch, own in minibatches(options, order):
            activations = model.forward(inputs[batch.steps])
            scores = score_options(activations.shared, *model.layers[2:4], own)
            d_scores = gradient(batch, scores) / BATCH
            if d_scores.any():  # Skip a zero gradient: Adam would amplify NOISE until units die.
                slopes = backpropagate(model, activations, own, d_scores)
                self._follow_means(activations)
                with _centred(model, self._means, slopes):
                    _step(model.weights, self._first, self._second, slopes, rate)

    def _follow_means(self, seen: Activations) -> None:
        """A batch's own mean would hide all that its steps share, such as the table's size."""
        pace = MEANS_PACE if self._means[1].any() else 1
        inputs = seen.pooled, seen.state, *(own.reshape(-1, own.shape[2]) for own in seen.fields)
        for mean, rows in zip(self._means, inputs, strict=True):
            mean += pace * (rows.mean(axis=0) - mean)


@contextmanager
def _centred(model: Network, means: list[Floats], slopes: Floats) -> Iterator[None]:
    """Take a step as if each hidden layer's inputs had a mean of 0 (Wiesler et al., 2014).

    Adam moves every weight about equally far. On inputs with a large mean, those moves add up to
    shift a unit in all states at once, and most units end up never firing. So the mean's share is
    taken out of `slopes`, and the biases make up for what the step does at the mean input.
    """
    layers, d_layers = model.layers, model.layers_of(slopes)
    blocks = slice(len(model.term_scaling), model.input_count - len(model.thresholds))
    pooled, state, *of_fields = means
    pooled[blocks] = 0  # These flags' weights are the biases.
    first = layers.first, d_layers.first, layers.first[blocks], d_layers.first[blocks]
    second = layers.second[:-1], d_layers.second[:-1], layers.second[-1:], d_layers.second[-1:]
    parts = [(pooled, *first), (state, *second)]
    for fields, (own, context), (d_own, d_context) in zip(
        of_fields, layers.records, d_layers.records, strict=True
    ):
        shared = context[blocks], d_context[blocks]
        parts.append((fields, own, d_own, *shared))
        parts.append((pooled[: model.input_count], context, d_context, *shared))
    before = [mean @ weights for mean, weights, *_ in parts]
    for mean, _, d_weights, _, d_biases in parts:
        d_weights -= np.outer(mean, d_biases.sum(axis=0))
    yield
    for (mean, weights, _, biases, _), at_mean in zip(parts, before, strict=True):
        biases -= mean @ weights - at_mean


def backpropagate(model: Network, seen: Activations, options: Options, d_scores: Floats) -> Floats:
    """The loss's gradient for each weight. Here `d_x` is the gradient with respect to `x`."""
    slopes = np.zeros_like(model.weights)
    layers, d_layers = model.layers, model.layers_of(slopes)
    d_shared = _through_options(seen.shared, *layers[2:4], *d_layers[2:4], options, d_scores)
    np.matmul(seen.state.T, d_shared, out=d_layers.second[:-1])
    d_layers.second[-1] = d_shared.sum(axis=0)
    d_state = (d_shared @ layers.second[:-1].T) * (seen.state > 0)
    np.matmul(seen.pooled.T, d_state, out=d_layers.first)

    direct = start = model.input_count
    for fields, embedding, (d_own, d_context) in zip(
        seen.fields, seen.embeddings, d_layers.records, strict=True
    ):
        count, _, units = embedding.shape
        d_pooled = d_state @ layers.first[start : start + 2 * units].T
        is_largest = embedding == seen.pooled[:, start + units : start + 2 * units]
        # Equal records, such as empty ones, share the gradient of the maximum.
        ties = is_largest.sum(axis=0, dtype=d_pooled.dtype)
        d_embedding = is_largest * (d_pooled[:, units:] / ties) + d_pooled[:, :units] / count
        d_embedding *= embedding > 0
        d_own[:] = fields.reshape(-1, len(d_own)).T @ d_embedding.reshape(-1, units)
        d_context[:] = seen.pooled[:, :direct].T @ d_embedding.sum(axis=0)
        start += 2 * units
    return slopes


@kernel
def _through_options(
    shared: Floats,
    inward: Floats,
    outward: Floats,
    d_inward: Floats,
    d_outward: Floats,
    options: Options,
    d_scores: Floats,
) -> Floats:
    """Backpropagate the scores: add to `d_inward` and `d_outward`, and return `d_shared`."""
    bounds, named, features = options
    hidden, output = np.empty_like(outward[0]), np.empty_like(outward[0])
    d_shared, kind = np.zeros_like(shared), shared.dtype.type
    for step in range(len(shared)):
        for option in range(bounds[step], bounds[step + 1]):
            slope, name = kind(d_scores[option]), named[option]
            if abs(slope) < 1e-9:
                continue
            read_option(inward, outward, shared[step], name, features[option], hidden, output)
            for unit in range(len(hidden)):  # Overwrite `hidden` and `output` with their gradients.
                d_hidden = slope * output[unit] if hidden[unit] > 0 else kind(0)
                output[unit], hidden[unit] = slope * hidden[unit], d_hidden
                d_shared[step, unit] += d_hidden
            _add_to_row(d_outward, len(inward), output, 1)
            if name >= 0:
                _add_to_row(d_inward, name, hidden, 1)
                _add_to_row(d_outward, name, output, 1)
            for place in range(features.shape[1]):
                number = features[option, place]
                if number != 0:
                    column = len(inward) - features.shape[1] + place
                    _add_to_row(d_inward, column, hidden, number)
                    _add_to_row(d_outward, column, output, number)
    return d_shared


@kernel
def _add_to_row(matrix: Floats, row: int, vector: Floats, factor: float) -> None:
    for place in range(len(vector)):
        matrix[np.uint64(row), place] += matrix.dtype.type(factor) * vector[place]


@kernel
def _step(weights: Floats, first: Floats, second: Floats, slopes: Floats, rate: np.float32) -> None:
    """Adam's update without bias correction. No weight moves by more than `rate` in one step."""
    one, floor = np.float32(1), np.float32(1e-6)
    for place in range(len(weights)):
        slope = slopes[place] + NOISE
        first[place] = FIRST_DECAY * first[place] + (one - FIRST_DECAY) * slope
        second[place] = SECOND_DECAY * second[place] + (one - SECOND_DECAY) * slope * slope
        size = max(np.sqrt(second[place]), abs(first[place])) + floor
        weights[place] -= rate * first[place] / size
