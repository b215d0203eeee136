"""The "mlp" family: one hidden layer reads the state, and a second adds each option to it."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from math import prod
from typing import NamedTuple

import numpy as np

from botsys.models.encoded import EncodedModel, Options
from botsys.models.encoding import Thresholds
from botsys.support.arrays import Floats, Ints
from botsys.support.compiled import kernel


@dataclass(frozen=True)
class Records:
    """Inputs that form a list of similar items, such as a market's cards, and share one layer."""

    inputs: tuple[tuple[int, ...], ...]
    """For each record, the indices of the inputs that are its fields."""
    units: int

    @cached_property
    def places(self) -> Ints:
        return np.array(self.inputs, np.int64)


class Layers(NamedTuple):
    """Views of the weights, named as in `Network`. `second` and `outward` end in a bias row."""

    first: Floats
    second: Floats
    inward: Floats
    outward: Floats
    records: list[tuple[Floats, Floats]]
    """For each list of records, `own` (weighs a record's fields) and `context` (all inputs)."""


class Activations(NamedTuple):
    """The part of a forward pass that depends on the state alone, and not on the options."""

    fields: list[Floats]
    embeddings: list[Floats]
    """For each list of records, (records, states, fields) and (records, states, units)."""
    pooled: Floats
    """The inputs, and then each list's mean and maximum embedding."""
    state: Floats
    shared: Floats
    """The second layer before its relu and an option's columns. A state's options all share it."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Network(EncodedModel):
    """A network on the scaled terms, a one-hot code of the block, and a flag for each threshold.

    embedding = relu(a record's fields · own + inputs · context)
    state = relu([inputs, mean embedding, largest embedding] · first)
    score = relu([state, 1] · second + columns · inward) · ([columns, 1] · outward)

    The pooling is that of Deep Sets (Zaheer et al., 2017). Layers compute in the weights' dtype.
    """

    units: tuple[int, int]
    thresholds: Thresholds = field(default_factory=Thresholds)
    records: tuple[Records, ...] = ()
    afterstate_scale: float = 1.0
    """For an actor: the root mean square of its afterstate advantages, which are divided by it."""

    @cached_property
    def input_count(self) -> int:
        return len(self.term_scaling) + int(self.blocks.max()) + 1 + len(self.thresholds)

    @cached_property
    def shapes(self) -> list[tuple[int, int]]:
        (wide, narrow), columns = self.units, len(self.layout.columns)
        pooled = self.input_count + sum(2 * each.units for each in self.records)
        shapes = [(pooled, wide), (wide + 1, narrow), (columns, narrow), (columns + 1, narrow)]
        for each in self.records:
            shapes += [(len(each.inputs[0]), each.units), (self.input_count, each.units)]
        return shapes

    def weight_count(self) -> int:
        return sum(map(prod, self.shapes))

    def layers_of(self, flat: Floats) -> Layers:
        """Split an array that is laid out like `weights`, such as a gradient, into layers."""
        ends = accumulate(map(prod, self.shapes))
        first, second, inward, outward, *rest = (
            flat[end - prod(shape) : end].reshape(shape)
            for shape, end in zip(self.shapes, ends, strict=True)
        )
        return Layers(first, second, inward, outward, [*zip(rest[::2], rest[1::2], strict=True)])

    @cached_property
    def layers(self) -> Layers:
        return self.layers_of(self.weights)

    def inputs(self, regions: Ints, terms: Floats) -> Floats:
        inputs = np.zeros((len(terms), self.input_count), self.weights.dtype)
        scaled, flags = len(self.term_scaling), self.input_count - len(self.thresholds)
        inputs[:, :scaled] = self.term_scaling.apply(terms)
        inputs[np.arange(len(terms)), scaled + self.blocks[regions]] = 1
        inputs[:, flags:] = self.thresholds.apply(terms)
        return inputs

    def forward(self, inputs: Floats) -> Activations:
        first, second, _, _, weights = self.layers
        fields, embeddings, parts = [], [], [inputs]
        for records, (own, context) in zip(self.records, weights, strict=True):
            fields.append(np.ascontiguousarray(inputs.take(records.places, axis=1).swapaxes(0, 1)))
            embedding = fields[-1] @ own
            embedding += inputs @ context
            embeddings.append(np.maximum(embedding, 0, out=embedding))
            parts += embedding.mean(axis=0), embedding.max(axis=0)
        pooled = np.hstack(parts) if self.records else inputs
        state = np.maximum(pooled @ first, 0)
        return Activations(fields, embeddings, pooled, state, state @ second[:-1] + second[-1])

    def option_scores(self, regions: Ints, terms: Floats, options: Options) -> Floats:
        shared = self.forward(self.inputs(regions, terms)).shared
        return score_options(shared, self.layers.inward, self.layers.outward, self.scaled(options))


@kernel
def score_options(shared: Floats, inward: Floats, outward: Floats, options: Options) -> Floats:
    bounds, named, features = options
    hidden, output = np.empty_like(outward[0]), np.empty_like(outward[0])
    scores = np.empty(len(named))
    for pick in range(len(shared)):
        for option in range(bounds[pick], bounds[pick + 1]):
            scores[option] = read_option(
                inward, outward, shared[pick], named[option], features[option], hidden, output
            )
    return scores


@kernel
def read_option(
    inward: Floats,
    outward: Floats,
    shared: Floats,
    named: int,
    features: Floats,
    hidden: Floats,
    output: Floats,
) -> float:
    """One option's score. Fills `hidden` with its second layer and `output` with its weights."""
    for unit in range(len(hidden)):
        hidden[unit], output[unit] = shared[unit], outward[len(inward), unit]
    if named >= 0:
        _add_row(hidden, inward, named, 1.0)
        _add_row(output, outward, named, 1.0)
    for place in range(len(features)):
        if features[place] != 0:
            column = len(inward) - len(features) + place
            _add_row(hidden, inward, column, features[place])
            _add_row(output, outward, column, features[place])
    score = zero = hidden.dtype.type(0)
    for unit in range(len(hidden)):
        hidden[unit] = max(hidden[unit], zero)
        score += hidden[unit] * output[unit]
    return float(score)


@kernel
def _add_row(vector: Floats, matrix: Floats, row: int, factor: float) -> None:
    for place in range(len(vector)):
        vector[place] += vector.dtype.type(factor) * matrix[np.uint64(row), place]
