"""Steps as comparisons between two options, which is what a logistic regression can fit.

A softmax over options gives the same odds between any two of them as a logistic regression on
the difference of their rows. So each step sets the option that was taken against each other one.
"""

from collections.abc import Iterator

import numpy as np

from botsys.learning.crossed import Crossed, scale_of
from botsys.learning.feature_map import FeatureMap
from botsys.learning.regressions import Rows
from botsys.steps.table import StepTable
from botsys.support.arrays import Bools, Floats, Ints
from botsys.support.errors import BotsysError

WIDEST_WRITTEN = 128
"""The most columns of a design matrix that is built in full. A wider one is `Crossed`."""
MOST_WRITTEN = 5_000_000
"""The most numbers in a design matrix that is built in full."""
LARGEST = 1e100
"""The largest magnitude allowed in a term or a column, so that sums of squares stay finite."""
WEIGHT_FLOOR = 0.05
"""How much an option still counts in a fit when the policy has all but dropped it."""


class Comparisons:
    def __init__(self, trainer: FeatureMap, steps: StepTable, among: Bools | None = None) -> None:
        """Compare each step's action with its other options, or with those of them in `among`."""
        owners = steps.owners
        actions = steps.actions[owners]
        others = actions != np.arange(len(owners))
        self.other: Ints = np.flatnonzero(others if among is None else others & among)
        self.taken: Ints = actions[self.other]
        self.step: Ints = owners[self.other]
        self._trainer, self._steps = trainer, steps

    def __getitem__(self, which: Ints) -> Floats:
        """For these comparisons, the taken option's columns less the other's."""
        steps, width = self._steps, len(self._trainer.layout.columns)
        return steps.columns(self.taken[which], width) - steps.columns(self.other[which], width)

    def by_region(self) -> Iterator[tuple[int, Ints, Rows, Floats]]:
        return rows_by_region(self._trainer, self._steps.state, self.step, self)

    def weights(self) -> Floats:
        """A comparison counts for more the likelier its other option was."""
        return self.shares(self._steps.probabilities[self.other] + WEIGHT_FLOOR)

    def shares(self, weights: Floats) -> Floats:
        """Scale each comparison's weight so that every step counts as one."""
        shares: Floats = weights / np.bincount(self.step, weights)[self.step]
        return shares


def rows_by_region(
    trainer: FeatureMap, state: Floats, steps: Ints, columns: Floats | Comparisons
) -> Iterator[tuple[int, Ints, Rows, Floats]]:
    """Cross each row of `columns` with its step's terms.

    Yields, for each region: its index, the indices of its rows, their design matrix, and the scale
    that the matrix was divided by.
    """
    regions = trainer.regions_of(state)[steps]
    order = np.argsort(regions, kind="stable")
    found, starts = np.unique(regions[order], return_index=True)
    for region, members in zip(found.tolist(), np.split(order, starts)[1:], strict=True):
        yield region, members, *_rows(trainer, state, steps[members], columns, members)


def _rows(
    trainer: FeatureMap, state: Floats, steps: Ints, columns: Floats | Comparisons, members: Ints
) -> tuple[Rows, Floats]:
    def checked(numbers: Floats) -> Floats:
        if not -LARGEST <= numbers.min(initial=0) <= numbers.max(initial=0) <= LARGEST:
            raise BotsysError(
                f"{trainer.name} cannot weigh a feature, or a product of two, that is NaN or "
                f"beyond ±{LARGEST:g}; scale it down"
            )
        return numbers

    def terms_of(own: Ints) -> Floats:
        return checked(trainer.expand(state[own])[1])

    widths = columns[members[:1]].shape[1], len(trainer.layout.terms)
    if widths[0] * widths[1] > min(WIDEST_WRITTEN, MOST_WRITTEN / len(members)):
        crossed = Crossed(steps, lambda rows: checked(columns[members[rows]]), terms_of, widths)
        return crossed, crossed.scale
    own, place = np.unique(steps, return_inverse=True)
    terms, own_columns = terms_of(own), checked(columns[members])
    column_scale, term_scale = (scale_of(np.mean(x**2, axis=0)) for x in (own_columns, terms))
    written = (own_columns / column_scale)[:, :, None] * (terms / term_scale)[place, None, :]
    return written.reshape(len(members), -1), np.outer(column_scale, term_scale)
