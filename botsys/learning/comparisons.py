"""Steps as comparisons between two options, which is what a logistic regression can fit.

A softmax over options gives the same odds between any two of them as a logistic regression on
the difference of their rows. So each step sets the option that was taken against each other one.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from botsys.steps.table import StepTable
from botsys.support.arrays import Bools, Floats, Ints

if TYPE_CHECKING:
    from botsys.learning.trainer import Trainer

Rows = Any
"""A design matrix: dense while it is narrow, sparse when it is wide."""
WIDEST_DENSE = 128
WEIGHT_FLOOR = 0.05
"""How much an option still counts in a fit when the policy has all but dropped it."""


class Comparisons:
    def __init__(self, trainer: "Trainer", steps: StepTable, among: Bools | None = None) -> None:
        """Compare each step's action with its other options, or with those of them in `among`."""
        owners = steps.owners
        actions = steps.actions[owners]
        others = actions != np.arange(len(owners))
        self.other: Ints = np.flatnonzero(others if among is None else others & among)
        self.taken: Ints = actions[self.other]
        self.step: Ints = owners[self.other]
        self._trainer, self._steps = trainer, steps

    def by_region(self) -> Iterator[tuple[int, Ints, Rows, Floats]]:
        steps, width = self._steps, len(self._trainer.layout.columns)
        differences = steps.columns(self.taken, width) - steps.columns(self.other, width)
        return rows_by_region(self._trainer, steps.state, self.step, differences)

    def weights(self) -> Floats:
        """A comparison counts for more the likelier its other option was."""
        return self.shares(self._steps.probabilities[self.other] + WEIGHT_FLOOR)

    def shares(self, weights: Floats) -> Floats:
        """Scale each comparison's weight so that every step counts as one."""
        shares: Floats = weights / np.bincount(self.step, weights)[self.step]
        return shares


def rows_by_region(
    trainer: "Trainer", state: Floats, steps: Ints, columns: Floats
) -> Iterator[tuple[int, Ints, Rows, Floats]]:
    """Cross each row of `columns` with its step's terms.

    Yields a region, which rows fall in it, their crossed features divided by a scale, and that
    scale. Scaling lets one penalty suit features of any size.
    """
    regions, terms = trainer.expand(state)
    regions = regions[steps]
    order = np.argsort(regions, kind="stable")
    found, starts = np.unique(regions[order], return_index=True)
    for region, members in zip(found.tolist(), np.split(order, starts)[1:], strict=True):
        own, place = np.unique(steps[members], return_inverse=True)
        own_terms, own_columns = terms[own], columns[members]
        term_scale, column_scale = _scale(own_terms), _scale(own_columns)
        rows = _cross(own_columns / column_scale, own_terms / term_scale, place)
        yield region, members, rows, np.outer(column_scale, term_scale)


def _scale(values: Floats) -> Floats:
    # Never below 1: blowing a rare feature up would only blow up its noise.
    scale: Floats = np.maximum(np.sqrt(np.mean(values**2, axis=0)), 1)
    return scale


def _cross(columns: Floats, terms: Floats, place: Ints) -> Rows:
    if columns.shape[1] * terms.shape[1] <= WIDEST_DENSE:
        return (columns[:, :, None] * terms[place, None, :]).reshape(len(columns), -1)
    spread = sparse.csr_array(terms)[place]
    blocks = [sparse.diags_array(column).tocsr() @ spread for column in columns.T]
    return sparse.hstack(blocks, format="csr")
