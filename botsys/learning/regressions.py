"""Ridge and logistic regression with no intercept, on a dense or a `Crossed` design matrix."""

import warnings

import numpy as np
from scipy.special import expit
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, ridge_regression

from botsys.learning.crossed import Crossed
from botsys.support.arrays import Floats

Rows = Floats | Crossed


def ridge(rows: Rows, targets: Floats, penalty: float, counts: Floats | None = None) -> Floats:
    """The weights with the least squared error, in which each row counts `counts` times."""
    if not isinstance(rows, Crossed):
        fitted = ridge_regression(rows, targets, penalty, sample_weight=counts, check_input=False)
        return np.asarray(fitted)
    times = np.ones(len(targets)) if counts is None else counts

    def loss(scores: Floats, own: slice) -> tuple[float, Floats]:
        errors = scores - targets[own]
        return float(times[own] @ errors**2) / 2, times[own] * errors

    return rows.minimise(loss, times.sum(), penalty)


def classify(rows: Rows, labels: Floats, counts: Floats, C: float) -> Floats:
    """The weights of a logistic regression on soft labels. `C` is the inverse of the penalty."""
    if not isinstance(rows, Crossed):
        return np.ravel(regression(rows, labels, counts, C).coef_)

    def loss(scores: Floats, own: slice) -> tuple[float, Floats]:
        surprises = np.logaddexp(0, scores) - labels[own] * scores
        return float(counts[own] @ surprises), counts[own] * (expit(scores) - labels[own])

    return rows.minimise(loss, counts.sum() / 4, 1 / C)


def regression(rows: Floats, labels: Floats, counts: Floats, C: float) -> LogisticRegression:
    """Fit soft labels: each row stands twice, as a yes and as a no, weighted by its label.

    `C` multiplies the sample weights. That is equivalent to passing it as an argument, which
    scikit-learn 1.10 deprecates.
    """
    estimator = LogisticRegression(fit_intercept=False, solver="newton-cholesky", tol=1e-5)
    with warnings.catch_warnings():
        # The iteration limit is a budget: a fit that uses it up is close enough to play.
        warnings.simplefilter("ignore", ConvergenceWarning)
        return estimator.fit(
            np.vstack([rows, rows]),
            np.repeat([1, 0], len(labels)),
            sample_weight=C * np.concatenate([counts * labels, counts * (1 - labels)]),
        )
