"""The "mlp" family: one hidden layer reads the state, and a second sets each option against it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from botsys.models.encoded import EncodedModel, Options
from botsys.support.arrays import Floats, Ints
from botsys.support.compiled import kernel

Shape = tuple[int, int, int, int, int]
"""How many terms, blocks and columns, and then units in each hidden layer."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Network(EncodedModel):
    """With each vector followed by a 1, and the terms by a 1 in their block's place:

    state = relu(terms · first)
    score = relu(state · second + columns · inward) · (columns · outward)
    """

    units: tuple[int, int]

    @cached_property
    def shape(self) -> Shape:
        blocks = int(self.blocks.max()) + 1
        return len(self.term_scaling), blocks, len(self.layout.columns), *self.units

    def weight_count(self) -> int:
        terms, blocks, columns, wide, narrow = self.shape
        return (terms + blocks) * wide + (wide + 1 + columns + columns + 1) * narrow

    def option_scores(self, regions: Ints, terms: Floats, options: Options) -> Floats:
        blocks, terms = self.blocks[regions], self.term_scaling.apply(terms)
        return _scores(self.weights, self.shape, blocks, terms, *self.scaled(options))


@kernel
def layers(weights: Floats, shape: Shape) -> tuple[Floats, Floats, Floats, Floats]:
    """`first`, `second`, `inward` and `outward`, as views of the flat array."""
    terms, blocks, columns, wide, narrow = shape
    first = weights[: (terms + blocks) * wide].reshape(terms + blocks, wide)
    rest = weights[first.size :].reshape(-1, narrow)
    return first, rest[: wide + 1], rest[wide + 1 : wide + 1 + columns], rest[wide + 1 + columns :]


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
    """Fill the option's second layer and the weights that sum it, and return its score."""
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


@kernel
def _multiply(
    numbers: Floats, matrix: Floats, bias: int, room: NDArray[np.uint64], product: Floats
) -> None:
    """Fill `product`, from the row `bias` on. Most numbers are 0; the rest go four at a time."""
    count = 0
    for row in range(len(numbers)):  # With no branch, since none could be predicted.
        room[count] = row
        count += numbers[row] != 0
    for place in range(len(product)):
        product[place] = matrix[np.uint64(bias), place]
    for at in range(0, count - 3, 4):
        a, b, c, d = room[at], room[at + 1], room[at + 2], room[at + 3]
        p, q, r, s = numbers[a], numbers[b], numbers[c], numbers[d]
        for n in range(len(product)):
            product[n] += p * matrix[a, n] + q * matrix[b, n] + r * matrix[c, n] + s * matrix[d, n]
    for at in range(count - count % 4, count):
        _add_row(product, matrix, room[at], numbers[room[at]])


@kernel
def _scores(
    weights: Floats,
    shape: Shape,
    blocks: Ints,
    terms: Floats,
    bounds: Ints,
    named: Ints,
    features: Floats,
) -> Floats:
    first, second, inward, outward = layers(weights, shape)
    scores, state = np.empty(len(named)), np.empty(shape[3])
    shared, hidden, output = np.empty(shape[4]), np.empty(shape[4]), np.empty(shape[4])
    room = np.empty(max(shape[0], shape[3]), np.uint64)
    for pick in range(len(terms)):
        _multiply(terms[pick], first, shape[0] + blocks[pick], room, state)
        for unit in range(len(state)):
            state[unit] = max(state[unit], 0.0)
        _multiply(state, second, len(state), room, shared)
        for option in range(bounds[pick], bounds[pick + 1]):
            scores[option] = read_option(
                inward, outward, shared, named[option], features[option], hidden, output
            )
    return scores
