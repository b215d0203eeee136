"""The fits of models that make their own inputs, and learn by gradient descent."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from botsys.learning.advantages import step_scale
from botsys.learning.features import patterns_of, scaling_of, tamed
from botsys.learning.losses import IMITATION, POLICY_GRADIENT, Loss
from botsys.learning.optimisers import descend, learning_copy
from botsys.learning.options import FitOptions
from botsys.models.encoded import EncodedModel, Options
from botsys.models.encoding_file import pack
from botsys.models.lookup import LookupModel
from botsys.models.model import Family, Model
from botsys.models.network import Network, layers
from botsys.steps.table import StepTable
from botsys.support.arrays import Floats, Ints

if TYPE_CHECKING:
    from botsys.learning.trainer import Trainer

UNITS = 96, 48
PASSES = 2
FIRST_ENTROPY, LAST_ENTROPY = 0.03, 0.005
"""The bonus for it, beside advantages of standard deviation 1."""
NUDGE = 0.02
"""How far a logged step's label moves toward its action, for each standard deviation it gained."""
FROM_SCRATCH, MIRROR_STEP = 400_000, 40_000
"""Steps seen, with repeats, so that these fits' costs do not grow with the logs."""


def new_model(trainer: "Trainer", steps: StepTable, family: Family) -> EncodedModel:
    """One that knows nothing yet but the sizes of the numbers in these steps."""
    regions, terms = trainer.leading_terms(steps.state, trainer.plain_terms)
    blocks = np.zeros(len(trainer.layout.regions), np.int64)
    met = np.unique(regions)
    blocks[met] = np.arange(len(met))
    fields: dict[str, Any] = vars(trainer.model(np.zeros(0))) | {
        "family": family,
        "term_scaling": scaling_of(terms),
        "column_scaling": scaling_of(steps.candidates),
        "blocks": blocks,
    }
    if family == "logistic":
        room = trainer.most_weights // (len(met) * len(trainer.layout.columns)) - terms.shape[1]
        lookup = LookupModel(**fields, patterns=patterns_of(terms, trainer.boards, room))
        return replace(lookup, weights=np.zeros(lookup.weight_count()))

    network = Network(**fields, units=UNITS)
    network, rng = replace(network, weights=np.zeros(network.weight_count())), _luck()
    first, second, inward, _ = layers(network.weights, network.shape)
    # He's start, for inputs of which most may be 0. The last layer is 0, so all options are equal.
    length = np.sqrt(np.mean(np.sum(network.term_scaling.apply(terms) ** 2, axis=1)) + 1)
    first[:] = rng.normal(0, 1 / length, first.shape)
    second[:-1] = rng.normal(0, np.sqrt(2 / UNITS[0]), second[:-1].shape)
    if width := steps.candidates.shape[1]:
        length = np.sqrt(np.mean(np.sum(network.scaled(options_of(steps))[2] ** 2, axis=1)) + 1)
        inward[-width:] = rng.normal(0, 1 / length, inward[-width:].shape)
    return network


def policy_gradient(
    trainer: "Trainer", model: EncodedModel, steps: StepTable, options: FitOptions
) -> EncodedModel:
    """Make each action likelier by as much as its reward beat the position's value."""
    played = steps.probabilities, steps.chosen, advantages_of(steps)
    entropy = LAST_ENTROPY * (FIRST_ENTROPY / LAST_ENTROPY) ** options.youth
    loss = Loss(POLICY_GRADIENT, *played, entropy)
    return _descended(trainer, model, steps, loss, PASSES * len(steps), options.pace)


def imitate(
    trainer: "Trainer", model: EncodedModel, steps: StepTable, options: FitOptions
) -> EncodedModel:
    """The labels are the options' logged chances, moved toward what paid if the method says."""
    labels = steps.probabilities.copy()
    if options.method == "advantages":
        gains = NUDGE * advantages_of(steps)
        labels *= 1 - gains[steps.owners]
        labels[steps.actions] += gains
    return _descended(trainer, model, steps, Loss(IMITATION, labels), len(steps), options.pace)


def imitate_afresh(trainer: "Trainer", steps: StepTable) -> EncodedModel:
    """A new network for the logged probabilities."""
    model, loss = new_model(trainer, steps, "mlp"), Loss(IMITATION, steps.probabilities)
    seen = min(FROM_SCRATCH, 200 * len(steps))
    model = _descended(trainer, model, steps, loss, seen, 1)
    return _descended(trainer, model, steps, loss, seen // 4, 0.2)


def mirror_step(
    trainer: "Trainer", model: EncodedModel, steps: StepTable, options: FitOptions
) -> EncodedModel:
    """Train on toward the shrunk scores plus the rate × the playouts' advantages.

    The fit is short, and that is what smooths their noise.
    """
    owners, played = steps.owners, ~np.isnan(steps.playouts)
    means = np.bincount(owners, np.nan_to_num(steps.playouts)) / np.bincount(owners, played).clip(1)
    advantages = np.nan_to_num(steps.playouts - means[owners])
    scores = model.option_scores(*_terms(trainer, steps, model), options_of(steps))
    scores *= 1 - options.shrink
    scores += options.rate * step_scale(2 * advantages[played]) * advantages
    loss = Loss(IMITATION, _softmax(scores, steps))
    return _descended(trainer, model, steps, loss, MIRROR_STEP, 0.3)


def divergence(
    trainer: "Trainer", model: EncodedModel, other: EncodedModel, steps: StepTable
) -> float:
    """Kullback and Leibler's, from one policy to the other, on average over these steps."""
    inputs = *_terms(trainer, steps, model, other), options_of(steps)
    own, theirs = (_softmax(each.option_scores(*inputs), steps) + 1e-12 for each in (model, other))
    return float(own @ np.log(own / theirs)) / len(steps)


def publishable(model: Model, most_bytes: int) -> Model:
    """With packed weights as coarse as they must be, to fit into this many bytes."""
    if not isinstance(model, EncodedModel):
        return model
    step = 2.0**-10
    while np.abs(model.weights).max() > step * (2**15 - 1):
        step *= 2
    while len(pack(model.weights, step)) > most_bytes and step < 1:
        step *= 2
    return replace(model, weights=np.round(model.weights / step) * step, step=step, squares=None)


def options_of(steps: StepTable) -> Options:
    return Options(np.append(steps.first_options, len(steps.named)), steps.named, steps.candidates)


def shuffled(count: int, length: int) -> Ints:
    """`length` numbers below `count`, each as often as the others."""
    rng = _luck()
    return np.concatenate([rng.permutation(count) for _ in range(-(-length // count))])[:length]


def _descended(
    trainer: "Trainer", model: EncodedModel, steps: StepTable, loss: Loss, seen: int, pace: float
) -> EncodedModel:
    model, order = learning_copy(model), shuffled(len(steps), seen)
    descend(model, *_terms(trainer, steps, model), options_of(steps), loss, order, pace)
    return model


def _terms(trainer: "Trainer", steps: StepTable, *models: EncodedModel) -> tuple[Ints, Floats]:
    """Those that the models read. Only a network of format 1 reads `pairwise` products."""
    count = max(trainer.plain_terms, *(len(model.term_scaling) for model in models))
    return trainer.leading_terms(steps.state, count)


def _softmax(scores: Floats, steps: StepTable) -> Floats:
    owners = steps.owners
    odds = np.exp(scores - np.maximum.reduceat(scores, steps.first_options)[owners])
    chances: Floats = odds / np.bincount(owners, odds)[owners]
    return chances


def advantages_of(steps: StepTable) -> Floats:
    """Each reward less its position's value, in standard deviations."""
    gains = tamed(steps.rewards - np.nan_to_num(steps.values))
    scaled: Floats = ((gains - gains.mean()) / (gains.std() or 1)).clip(-10, 10)
    return scaled


def _luck() -> np.random.Generator:
    """Fixed, so that a fit depends on its steps alone."""
    return np.random.default_rng(0)
