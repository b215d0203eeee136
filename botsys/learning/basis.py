"""Fit coefficients on standardised features, and convert them back to the raw features.

Terms and columns are linear in the features, or in their products, so the model that is published
needs no scaling of its own.
"""

from dataclasses import replace

import numpy as np

from botsys.learning.feature_map import FeatureMap
from botsys.learning.features import scaling_of, winsorized
from botsys.models.model import Model
from botsys.steps.table import StepTable
from botsys.support.arrays import Floats

DIGITS = 14
"""Significant digits kept in a weight. Where features lie far from 0, large weights must cancel."""
_LEADING_COLUMNS = {"candidate": 1, "subset": 2, "assignment": 2}
"""How many columns precede a candidate's features, by kind of decision. The first of them flags the
option that has no features, such as a pass."""


class Basis:
    """Holds `steps` standardised, unless the trainer computes its own terms."""

    def __init__(self, trainer: FeatureMap, steps: StepTable) -> None:
        self._trainer, self.steps = trainer, steps
        self._terms = self._columns = None
        if trainer.has_own_terms:
            return
        state, self._terms = _standardised(steps.state)
        candidates, lead = steps.candidates, _LEADING_COLUMNS.get(trainer.kind, 0)
        if lead and candidates.shape[1] > lead and (real := candidates[:, 0] == 0).any():
            candidates, self._columns = candidates.copy(), np.eye(candidates.shape[1])
            candidates[real, lead:], change = _standardised(candidates[real, lead:])
            # Taking a centre from every other option comes to the same as adding it to the pass.
            self._columns[lead:, 0], self._columns[lead:, lead:] = -change[1:, 0], change[1:, 1:]
        self.steps = replace(steps, state=state, candidates=candidates)

    def model(self, weights: Floats, start: Floats | float = 0, *, greedy: bool = False) -> Model:
        """Convert `weights`, fitted on `self.steps`, to raw features, and add them to `start`."""
        if self._terms is None:
            return self._trainer.model(start + weights, greedy=greedy)
        own = self._for_own_numbers(weights, self._terms)
        return self._trainer.model(start + own, greedy=greedy, digits=DIGITS)

    def _for_own_numbers(self, weights: Floats, terms: Floats) -> Floats:
        if self._columns is not None:
            weights = self._columns.T @ weights
        if not self._trainer.pairwise:
            return weights @ terms
        first, second = np.triu_indices(len(terms))
        forms = np.zeros((*weights.shape[:2], *terms.shape))
        forms[:, :, first, second] = weights
        forms = terms.T @ forms @ terms
        folded: Floats = forms[:, :, first, second] + (first != second) * forms[:, :, second, first]
        return folded


def _standardised(rows: Floats) -> tuple[Floats, Floats]:
    """The standardised rows, and the matrix that takes (1, row) to (1, standardised row)."""
    rows = winsorized(rows)
    scaling = scaling_of(rows)
    # A feature that is nearly always 0 may get a tiny unit, so cap scaled values at 100.
    units = np.maximum(scaling.units, np.abs(rows - scaling.centres).max(axis=0) / 100)
    change = np.diag(np.append(1, 1 / units))
    change[1:, 0] = -scaling.centres / units
    return (rows - scaling.centres) / units, change
