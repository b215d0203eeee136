"""A fitted model, and the formula that turns it into probabilities."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from botsys.decisions.picks import Picks
from botsys.support.arrays import Bools, Floats, Ints
from botsys.support.compiled import kernel

Family = Literal["logistic", "mlp"]


@dataclass(frozen=True)
class Layout:
    """The names of what a model weighs. A model fits only a trainer with the same layout."""

    regions: tuple[str, ...]
    """Every state falls in one region, and each region has weights of its own."""
    terms: tuple[str, ...]
    """Numbers computed from the state."""
    columns: tuple[str, ...]
    """Numbers that describe an option."""

    @property
    def shape(self) -> tuple[int, int, int]:
        return len(self.regions), len(self.columns), len(self.terms)


@dataclass(frozen=True, eq=False)
class Model:
    """An option scores the sum of weights[region, column, term] × its column × the state's term.

    Crossing the two is what lets the state change how options rank; side by side it would cancel.
    """

    game: str
    trainer: str
    feature_version: str
    layout: Layout
    weights: Floats
    greedy: bool = False
    """Whether bots take the best-scoring option, instead of sampling from the softmax."""
    training: Mapping[str, Any] = field(default_factory=dict)
    """How it was trained, for the record."""
    family: Family = "logistic"

    def scores(self, regions: Ints, terms: Floats, picks: Picks) -> Floats:
        """(picks, options). The picks must have the layout's columns: kernels check no bounds."""
        return _bilinear(self.weights, regions, terms, picks.candidate_rows(self.layout.columns))


@kernel
def _bilinear(weights: Floats, regions: Ints, terms: Floats, candidates: Floats) -> Floats:
    scores = np.zeros((len(terms), candidates.shape[1]))
    for pick in range(len(terms)):
        region, own = regions[pick], min(pick, len(candidates) - 1)
        for column in range(weights.shape[1]):
            worth = 0.0
            for term in range(terms.shape[1]):
                worth += weights[region, column, term] * terms[pick, term]
            for option in range(candidates.shape[1]):
                scores[pick, option] += worth * candidates[own, option, column]
    return scores


@kernel
def softmax(scores: Floats, legal: Bools, temperature: float) -> Floats:
    """Turn scores into the legal options' probabilities, in place.

    At temperature 0 the best options share the probability equally.
    """
    # The loop below, unrolled for two options.
    if scores.shape[1] == 2 and temperature == 1 and legal.all():
        for pick in range(len(scores)):
            gap = scores[pick, 1] - scores[pick, 0]
            odds = np.exp(-abs(gap))
            likelier, rarer = 1 / (1 + odds), odds / (1 + odds)
            scores[pick, 0], scores[pick, 1] = (rarer, likelier) if gap > 0 else (likelier, rarer)
        return scores
    for pick in range(len(scores)):
        own = min(pick, len(legal) - 1)
        best, top = 0, -np.inf
        for option in range(scores.shape[1]):
            score = scores[pick, option] if legal[own, option] else -np.inf
            scores[pick, option] = score
            best, top = (option, score) if score > top else (best, top)
        total = scores[pick, best] = 1.0
        for other in range(scores.shape[1] - 1):
            option = other + (other >= best)
            gap = scores[pick, option] - top
            scores[pick, option] = np.exp(gap / temperature) if temperature > 0 else gap == 0
            total += scores[pick, option]
        for option in range(scores.shape[1]):
            scores[pick, option] /= total
    return scores
