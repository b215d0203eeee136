"""Policies with a weight for every view, for small games in which good play may be mixed.

The one that plays takes steps of Hedge (Freund and Schapire, 1997) in each view. It circles the
equilibrium, and it is the average of its play that settles there, so that is what is published.
"""

from dataclasses import replace
from math import prod
from typing import TYPE_CHECKING, TypeGuard

import numpy as np

from botsys.learning import gradient
from botsys.learning.features import each_view
from botsys.learning.options import FitOptions
from botsys.models.encoding import Scaling
from botsys.models.lookup import LookupModel
from botsys.models.model import Model
from botsys.steps.table import StepTable
from botsys.support.arrays import Floats, Ints

if TYPE_CHECKING:
    from botsys.learning.trainer import Trainer

RATE, LEAST_PACE = 0.7, 0.5
"""Logits gained for a standard deviation of advantage. A step never shrinks below this share."""
OPTIMISM = 3
"""How much of the change since the last step is added again. It damps the circling."""
FIRST_SHRINK, LAST_SHRINK, USUAL_VISITS = 0.1, 0.025, 60
"""The pull toward even odds, in a view with this many steps a round. Rarer ones need more of it."""
PRIOR_VISITS = 10
"""A view that has this many steps in a round moves half as far as one that has a great many."""
CROWDING = 5
"""A view that is most of the game must move slower, since its rivals' answers swing with it."""
MOST_WEIGHT = 20
"""Of a step whose action was unlikely, unless its view has steps enough to bear the noise."""


def new_table(trainer: "Trainer", steps: StepTable) -> LookupModel:
    model = gradient.new_model(trainer, steps, "logistic")
    assert isinstance(model, LookupModel)
    patterns = each_view(trainer.expand(steps.state)[1][:, : trainer.plain_terms])
    model = replace(model, term_scaling=Scaling(np.zeros(0), np.zeros(0)), patterns=patterns)
    return replace(model, weights=np.zeros(model.weight_count()))


def is_table(model: Model) -> TypeGuard[LookupModel]:
    return isinstance(model, LookupModel) and not len(model.term_scaling)


def hedge(trainer: "Trainer", model: LookupModel, steps: StepTable, options: FitOptions) -> Model:
    """Each option's logit gains its mean advantage, weighted by how seldom it was tried.

    Its `squares` hold the last step.
    """
    places, shape = _places(trainer, model, steps), model.square_shape
    visits = _sums(places, steps.probabilities, shape).sum(axis=1, keepdims=True)
    seen = np.broadcast_to(visits, shape).ravel()[places[steps.actions]]
    rarity = np.minimum(
        1 / steps.probabilities[steps.actions], np.maximum(seen / PRIOR_VISITS, MOST_WEIGHT)
    )
    gained = _sums(places[steps.actions], gradient.advantages_of(steps) * rarity, shape)
    logits = model.weights.reshape(model.shape)
    shrink = LAST_SHRINK * (FIRST_SHRINK / LAST_SHRINK) ** options.youth
    shrink *= (USUAL_VISITS / (visits + 1)) ** 0.25
    step = np.zeros(shape)
    step[:, :-1] = gained[:, :-1] - gained[:, -1:] - shrink * logits * visits
    step *= RATE * max(options.pace, LEAST_PACE) / (visits + PRIOR_VISITS)
    step /= 1 + CROWDING * visits / len(steps)
    change = step if model.squares is None else step - model.squares.reshape(shape)
    logits = logits + (step + OPTIMISM * change)[:, :-1]
    return replace(model, weights=logits.ravel(), squares=step.ravel())


def average(trainer: "Trainer", model: LookupModel, steps: StepTable, options: FitOptions) -> Model:
    """The logistic regression of all steps so far, which for a table is their mean chances.

    Its `squares` hold the sums of those chances, with later steps counting for more.
    """
    places = _places(trainer, model, steps)
    sums = _sums(places, options.emphasis * steps.probabilities, model.square_shape)
    if model.squares is not None:
        sums += model.squares.reshape(sums.shape)
    shares = np.log((sums + 1e-9) / (sums.sum(axis=1, keepdims=True) + 1e-9) + 1e-6)
    logits = shares[:, :-1] - shares[:, -1:] * (sums[:, -1:] > 0)
    return replace(model, weights=logits.ravel(), squares=sums.ravel())


def _places(trainer: "Trainer", model: LookupModel, steps: StepTable) -> Ints:
    """Each option's place among the blocks, columns and views.

    One more column, the last, is for an option that has none and so always scores 0.
    """
    blocks, _, views = model.inputs(*trainer.expand(steps.state))
    shape, owners = model.square_shape, steps.owners
    at = blocks[owners], steps.named % shape[1], views[owners, 0]
    return np.asarray(np.ravel_multi_index(at, shape), np.int64)


def _sums(places: Ints, numbers: Floats, shape: tuple[int, int, int]) -> Floats:
    return np.asarray(np.bincount(places, numbers, prod(shape)), np.float64).reshape(shape)
