"""A design matrix that is too large to build, and a fit that needs only products with it."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import optimize, sparse

from botsys.support.arrays import Floats, Ints

NUMBERS_AT_ONCE = 1_000_000
MOST_KEPT = 20_000_000
"""The most term values (steps × terms) that are cached. More are computed again on every pass."""
WIDEST_WHITENED = 512
MOST_PASSES = 200

Loss = Callable[[Floats, slice], tuple[float, Floats]]
"""Takes some rows' scores and their slice; gives their total loss and its gradient by score."""


def scale_of(mean_squares: Floats) -> Floats:
    """Each feature's root mean square. Dividing by it lets one penalty suit every feature."""
    # Never below 1: blowing a rare feature up would only blow up its noise.
    scale: Floats = np.maximum(np.sqrt(mean_squares), 1)
    return scale


class _Block(NamedTuple):
    rows: slice
    steps: Ints
    terms: Floats | None
    spread: Any
    """Sparse, (rows, steps × columns): each row's columns, in the place of its step."""

    def scores(self, terms: Floats, weights: Floats) -> Floats:
        scores: Floats = self.spread @ (terms @ weights.T).ravel()
        return scores


class Crossed:
    """Row i is the outer product of `columns(i)` and `terms(steps[i])`, divided by `scale`.

    Only the two factors are kept, so memory goes by their widths' sum and not by their product.
    """

    def __init__(
        self,
        steps: Ints,
        columns: Callable[[slice], Floats],
        terms: Callable[[Ints], Floats],
        widths: tuple[int, int],
    ) -> None:
        self.shape, self._terms = (len(steps), widths[0] * widths[1]), terms
        keeps = len(np.unique(steps)) * widths[1] <= MOST_KEPT
        self._moments = by_column, by_term = _Moments(widths[0]), _Moments(widths[1])
        self._blocks = []
        size = max(NUMBERS_AT_ONCE // sum(widths), 1)
        for rows in (slice(at, at + size) for at in range(0, len(steps), size)):
            own, place = np.unique(steps[rows], return_inverse=True)
            own_columns, own_terms = columns(rows), terms(own)
            by_column.add(own_columns)
            by_term.add(own_terms)
            flat = sparse.csr_array(own_columns)
            places = flat.indices + np.repeat(place * widths[0], np.diff(flat.indptr))
            parts = flat.data, places.astype(np.int32), flat.indptr
            spread = sparse.csr_array(parts, shape=(len(place), len(own) * widths[0]))
            self._blocks.append(_Block(rows, own, own_terms if keeps else None, spread))
        self.scale: Floats = np.outer(by_column.scale, by_term.scale)

    def __matmul__(self, weights: Floats) -> Floats:
        plain = weights.reshape(self.scale.shape) / self.scale
        return np.concatenate([each.scores(self._terms_of(each), plain) for each in self._blocks])

    def minimise(self, loss: Loss, curvature: float, penalty: float) -> Floats:
        """The weights with the least loss + penalty × |weights|² / 2, by L-BFGS.

        `curvature` is about the sum of the rows' second derivatives. The Hessian is then near a
        Kronecker product of the factors' second moments, which serves as a preconditioner.
        """
        (column_sizes, column_axes), (term_sizes, term_axes) = (m.axes() for m in self._moments)
        stretch = (curvature * np.outer(column_sizes, term_sizes) + penalty) ** -0.5

        def weights_at(point: Floats) -> Floats:
            weights: Floats = column_axes @ (stretch * point.reshape(stretch.shape)) @ term_axes.T
            return weights

        def objective(point: Floats) -> tuple[float, Floats]:
            weights = weights_at(point)
            total, slope = self._loss(loss, weights / self.scale)
            slope = column_axes.T @ (slope / self.scale + penalty * weights) @ term_axes
            return total + penalty * np.sum(weights**2) / 2, (stretch * slope).ravel()

        # The limit is a budget: a fit that uses it up is close enough to play.
        limits = {"maxfun": MOST_PASSES, "ftol": 1e-10}
        start = np.zeros(self.shape[1])
        found = optimize.minimize(objective, start, jac=True, method="L-BFGS-B", options=limits)
        return weights_at(found.x).ravel()

    def _loss(self, loss: Loss, weights: Floats) -> tuple[float, Floats]:
        total, slope = 0.0, np.zeros_like(weights)
        for block in self._blocks:
            terms = self._terms_of(block)
            own, by_row = loss(block.scores(terms, weights), block.rows)
            total += own
            slope += (block.spread.T @ by_row).reshape(len(terms), -1).T @ terms
        return total, slope

    def _terms_of(self, block: _Block) -> Floats:
        return self._terms(block.steps) if block.terms is None else block.terms


class _Moments:
    """The second-moment matrix of the columns or of the terms; only its diagonal if it is wide."""

    def __init__(self, width: int) -> None:
        self._is_wide, self._count = width > WIDEST_WHITENED, 0
        self._sums = np.zeros(width if self._is_wide else (width, width))

    def add(self, rows: Floats) -> None:
        self._sums += np.sum(rows**2, axis=0) if self._is_wide else rows.T @ rows
        self._count += len(rows)

    @property
    def scale(self) -> Floats:
        return scale_of((self._sums if self._is_wide else self._sums.diagonal()) / self._count)

    def axes(self) -> tuple[Floats, Any]:
        """The scaled factor's mean square along each principal axis, and those axes."""
        means, scale = self._sums / self._count, self.scale
        if self._is_wide:
            return means / scale**2, sparse.eye_array(len(scale), format="csr")
        sizes, axes = np.linalg.eigh(means / np.outer(scale, scale))
        return sizes.clip(0), axes
