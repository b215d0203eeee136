"""Start a run's models from a teacher's: from its weights if they fit, or else from its play."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from botsys.learning import imitation, tabular
from botsys.learning.actor import ActorTrainer
from botsys.learning.adaptation import adapted
from botsys.learning.new_models import recast
from botsys.learning.options import FitOptions
from botsys.learning.trainer import Trainer
from botsys.learning.value import VALUE_TRAINER, valuation_of
from botsys.models.encoded import EncodedModel
from botsys.models.model import Model
from botsys.models.network import Network
from botsys.steps.table import StepTable
from botsys.training.algorithms.base import Algorithm

LESSONS = FitOptions(passes=8)
VALUE_LESSONS = 4


def take_after(
    algorithm: Algorithm,
    taught: Mapping[str, Model],
    tables: Mapping[str, StepTable],
    rng: np.random.Generator,
) -> dict[str, Model]:
    """Start the algorithm's models from the teacher's, `taught`, or from its games, `tables`.

    Returns the teacher's networks that suit this run's trainers, for later fits to start from.
    """
    fresh, usable = algorithm.progress.models, dict[str, EncodedModel]()
    for trainer in algorithm.trainers:
        if isinstance(model := taught.get(trainer.name), EncodedModel):
            model = adapted(model, trainer, fresh.get(trainer.name) or _fresh_actor(trainer, fresh))
            usable |= {} if trainer.mismatch(model) else {trainer.name: model}
    for trainer in algorithm.trainers:
        if not (new := algorithm.progress.models.get(trainer.name)):
            continue
        if heir := _inherited(algorithm, trainer, new, usable):
            # An actor made from a plain policy lacks the teacher's look-ahead, so it imitates that.
            if trainer.name not in usable and algorithm.game.look_ahead:
                heir = imitation.imitate(trainer, heir, tables[trainer.name], LESSONS)
            algorithm.adopt(heir)
            algorithm.progress.numbers["inherited"] = 1
        elif trainer.name == VALUE_TRAINER:
            optimiser = algorithm.optimiser(VALUE_TRAINER)
            for _ in range(VALUE_LESSONS if taught else 1):
                algorithm.learn_values(optimiser, tables[VALUE_TRAINER], 1, 1, rng)
            algorithm.adopt(optimiser.model)
        elif taught and tabular.is_table(new):
            algorithm.adopt(tabular.imitate(trainer, new, tables[trainer.name]))
        elif taught:
            algorithm.adopt(imitation.imitate(trainer, new, tables[trainer.name], LESSONS))
    if any(model.greedy for name, model in taught.items() if name != VALUE_TRAINER):
        algorithm.progress.numbers["greedy teacher"] = 1
    return {name: model for name, model in usable.items() if isinstance(model, Network)}


def _fresh_actor(trainer: Trainer, fresh: Mapping[str, EncodedModel]) -> EncodedModel | None:
    """A decision's own policy has no new model yet, but its actor has the same terms."""
    return fresh.get(trainer.name + ActorTrainer.suffix)


def _inherited(
    algorithm: Algorithm, trainer: Trainer, new: EncodedModel, usable: Mapping[str, EncodedModel]
) -> EncodedModel | None:
    old = usable.get(trainer.name)
    if not old and isinstance(trainer, ActorTrainer) and not trainer.takes_whole_answers:
        old = usable.get(trainer.plain.name)
    if not old or type(old) is not type(new) or tabular.is_table(old) != tabular.is_table(new):
        return None
    if new.valuation:
        # A value model is reused only if it has as many blocks, and a `Valuation` that differs only
        # in scale or search.
        theirs, own = valuation_of(old), new.valuation
        scaled = replace(own, centre=theirs.centre, unit=theirs.unit)
        if replace(theirs, search=own.search) != scaled or old.blocks.max() < new.blocks.max():
            return None
        algorithm.plan.valuation = scaled
        old = replace(old, valuation=scaled)
    return recast(replace(old, greedy=False), trainer, algorithm.hyper.width)
