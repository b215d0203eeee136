"""A logistic model as a scikit-learn estimator, which needs nothing of botsys."""

import io
from itertools import product

import joblib
import numpy as np
from sklearn.linear_model import LogisticRegression

from botsys.learning.actor import ActorTrainer
from botsys.learning.value import VALUE_TRAINER
from botsys.models.lookup import LookupModel
from botsys.models.model import Model
from botsys.models.registry import ModelSet
from botsys.support.errors import BotsysError


def joblib_files(models: ModelSet) -> dict[str, bytes]:
    """A joblib file for each logistic model. Raises if a policy is a network."""
    if networks := network_policies(models):
        raise BotsysError(
            f"{networks[0]} is of the mlp family; only logistic ones export to "
            "scikit-learn, so give another --format, or train with --model-family logistic"
        )
    files = {}
    for name, model in models.models.items():
        if model.family == "logistic":
            joblib.dump(estimator_of(model), content := io.BytesIO())
            files[f"{name}.joblib"] = content.getvalue()
    return files


def network_policies(models: ModelSet) -> list[str]:
    networks = (name for name, model in models.models.items() if model.family != "logistic")
    return [n for n in networks if n != VALUE_TRAINER and not n.endswith(ActorTrainer.suffix)]


def estimator_of(model: Model) -> LogisticRegression:
    """An estimator with the model's weights, which scores one option at a time.

    Its input is the option's columns crossed with the model's inputs, in the state's region's
    block, and 0 in the blocks of the other regions.
    """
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
