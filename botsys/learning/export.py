"""A logistic model as a scikit-learn estimator, which needs nothing of botsys."""

from itertools import product

import numpy as np
from sklearn.linear_model import LogisticRegression

from botsys.models.model import Model


def estimator_of(model: Model) -> LogisticRegression:
    """Its input is one option's columns crossed with the terms, in its region's block."""
    layout = model.layout
    estimator = LogisticRegression(fit_intercept=False)
    estimator.classes_ = np.array([0, 1])
    estimator.coef_, estimator.intercept_ = model.weights.reshape(1, -1), np.zeros(1)
    estimator.n_features_in_ = model.weights.size
    # Not `feature_names_in_`, which would make it warn about every plain array.
    estimator.input_names_ = list(product(layout.regions, layout.columns, layout.terms))
    return estimator
