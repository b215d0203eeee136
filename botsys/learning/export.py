"""A logistic model as a scikit-learn estimator, which needs nothing of botsys."""

from itertools import product

import numpy as np
from sklearn.linear_model import LogisticRegression

from botsys.models.lookup import LookupModel
from botsys.models.model import Model


def estimator_of(model: Model) -> LogisticRegression:
    """Its input is one option's columns crossed with the model's inputs, in its region's block."""
    layout, weights, inputs = model.layout, model.weights, list(model.layout.terms)
    if isinstance(model, LookupModel):
        weights = model.weights.reshape(model.shape)[model.blocks]
        entries = (f"entry {entry}" for entry in range(model.patterns.offsets[-1]))
        inputs = [*(f"scaled {term}" for term in inputs[: len(model.term_scaling)]), *entries]
    estimator = LogisticRegression(fit_intercept=False)
    estimator.classes_ = np.array([0, 1])
    estimator.coef_, estimator.intercept_ = weights.reshape(1, -1), np.zeros(1)
    estimator.n_features_in_ = weights.size
    # Not `feature_names_in_`, which would make it warn about every plain array.
    estimator.input_names_ = list(product(layout.regions, layout.columns, inputs))
    return estimator
