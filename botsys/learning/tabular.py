"""Policies that are tables, with a logit for each option in each view."""

from dataclasses import replace
from math import prod
from typing import TypeGuard

import numpy as np

from botsys.learning.feature_map import FeatureMap
from botsys.models.lookup import LookupModel
from botsys.models.model import Model
from botsys.steps.table import StepTable
from botsys.support.arrays import Floats, Ints


def is_table(model: Model) -> TypeGuard[LookupModel]:
    return isinstance(model, LookupModel) and not len(model.term_scaling)


def imitate(trainer: FeatureMap, model: LookupModel, steps: StepTable) -> LookupModel:
    """The logistic regression on the logged chances, which for a table is their mean in each view.

    A view that no step has keeps the logits of `model`.
    """
    return from_sums(model, sums_at(model, places_of(trainer, model, steps), steps.probabilities))


def from_sums(model: LookupModel, sums: Floats) -> LookupModel:
    """The table that plays in proportion to these sums of chances, wherever there are any."""
    totals = sums.sum(axis=1, keepdims=True)
    shares = np.log(sums / (totals + 1e-300) + 1e-6)
    logits = shares[:, :-1] - shares[:, -1:] * (sums[:, -1:] > 0)
    weights = np.where(totals > 0, logits, model.weights.reshape(model.shape))
    return replace(model, weights=weights.ravel())


def cells_of(model: LookupModel) -> tuple[int, int, int]:
    """The shape (blocks, columns + 1, views). The extra column is for an option that scores 0."""
    blocks, columns, views = model.shape
    return blocks, columns + 1, views


def places_of(trainer: FeatureMap, model: LookupModel, steps: StepTable) -> Ints:
    """Each option's flat index into an array of the shape `cells_of(model)`."""
    blocks, _, views = model.inputs(*trainer.expand(steps.state))
    shape, owners = cells_of(model), steps.owners
    at = blocks[owners], steps.named % shape[1], views[owners, 0]
    return np.asarray(np.ravel_multi_index(at, shape), np.int64)


def sums_at(model: LookupModel, places: Ints, numbers: Floats) -> Floats:
    shape = cells_of(model)
    return np.asarray(np.bincount(places, numbers, prod(shape)), np.float64).reshape(shape)
