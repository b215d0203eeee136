"""A logistic regression on scaled terms and on patterns, whose weights are looked up."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from botsys.models.encoded import EncodedModel, Options
from botsys.models.encoding import Patterns
from botsys.support.arrays import Floats, Ints
from botsys.support.compiled import kernel


@dataclass(frozen=True, eq=False, kw_only=True)
class LookupModel(EncodedModel):
    """A linear model on the scaled terms and a one-hot code of each pattern's active entry.

    An option scores the sum of weights[block, column, input] × its column × the input.
    """

    patterns: Patterns

    @cached_property
    def shape(self) -> tuple[int, int, int]:
        inputs = len(self.term_scaling) + int(self.patterns.offsets[-1])
        return int(self.blocks.max()) + 1, len(self.layout.columns), inputs

    def weight_count(self) -> int:
        return int(np.prod(self.shape))

    def inputs(self, regions: Ints, terms: Floats) -> tuple[Ints, Floats, Ints]:
        """Each row's block, its scaled terms, and its patterns' entries."""
        return self.blocks[regions], self.term_scaling.apply(terms), self.patterns.entries(terms)

    def option_scores(self, regions: Ints, terms: Floats, options: Options) -> Floats:
        weights = self.weights.reshape(self.shape)
        return _scores(weights, *self.inputs(regions, terms), *self.scaled(options))


@kernel
def score_pick(
    weights: Floats, terms: Floats, entries: Ints, named: Ints, features: Floats, scores: Floats
) -> None:
    """Fill `scores` for one pick's options, from its block's `weights`."""
    for option in range(len(named)):
        scores[option] = _worth(weights[named[option]], terms, entries) if named[option] >= 0 else 0
    for place in range(features.shape[1]):
        worth = _worth(weights[place - features.shape[1]], terms, entries)
        for option in range(len(named)):
            scores[option] += worth * features[option, place]


@kernel
def _worth(weights: Floats, terms: Floats, entries: Ints) -> float:
    """One column's weights times the inputs: the scaled terms, and the patterns' entries."""
    worth = 0.0
    for term in range(len(terms)):
        worth += weights[term] * terms[term]
    for pattern in range(len(entries)):
        worth += weights[np.uint64(len(terms) + entries[pattern])]
    return worth


@kernel
def _scores(
    weights: Floats,
    blocks: Ints,
    terms: Floats,
    entries: Ints,
    bounds: Ints,
    named: Ints,
    features: Floats,
) -> Floats:
    scores = np.empty(len(named))
    for pick in range(len(terms)):
        own = slice(bounds[pick], bounds[pick + 1])
        block = weights[blocks[pick]]
        score_pick(block, terms[pick], entries[pick], named[own], features[own], scores[own])
    return scores
