"""The supervised losses, each as its gradient with respect to one step's scores."""

from typing import NamedTuple

import numpy as np

from botsys.support.arrays import Floats, Ints
from botsys.support.compiled import kernel

LOGISTIC, HUBER, CROSS_ENTROPY, LINEAR = range(4)
HUBER_LIMIT = 3.0


class Loss(NamedTuple):
    """LOGISTIC is for one score whose label is from 0 to 1, and HUBER for one with any label.

    CROSS_ENTROPY is for a softmax over the options, whose labels are chances. LINEAR's labels are
    the gradient itself.
    """

    kind: int
    labels: Floats
    """One label for each option of each step."""


def softmax_by_step(scores: Floats, bounds: Ints) -> Floats:
    """A softmax within each step, whose options start at `bounds`. A score of -inf gives 0."""
    odds = np.exp(scores - np.maximum.reduceat(scores, bounds[:-1]).repeat(np.diff(bounds)))
    chances: Floats = odds / sum_by_step(odds, bounds).repeat(np.diff(bounds))
    return chances


def sum_by_step(numbers: Floats, bounds: Ints) -> Floats:
    sums: Floats = np.add.reduceat(numbers, bounds[:-1])
    return sums


@kernel
def to_gradient(kind: int, labels: Floats, scores: Floats) -> None:
    """Replace one step's scores by their gradient."""
    if kind == LOGISTIC:
        scores[0] = 1 / (1 + np.exp(-scores[0])) - labels[0]
    elif kind == HUBER:
        scores[0] = min(max(scores[0] - labels[0], -HUBER_LIMIT), HUBER_LIMIT)
    elif kind == LINEAR:
        for option in range(len(scores)):
            scores[option] = labels[option]
    else:
        top, total = scores.max(), 0.0
        for option in range(len(scores)):
            scores[option] = np.exp(scores[option] - top)
            total += scores[option]
        for option in range(len(scores)):
            scores[option] = scores[option] / total - labels[option]


@kernel
def batch_gradient(kind: int, labels: Floats, bounds: Ints, scores: Floats) -> Floats:
    """`to_gradient` for many steps, whose options start at `bounds`. It overwrites `scores`."""
    for step in range(len(bounds) - 1):
        own = slice(bounds[step], bounds[step + 1])
        to_gradient(kind, labels[own], scores[own])
    return scores
