"""The models of a run that learns from every step: those that act, and their understudies."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product

import numpy as np

from botsys.learning import gradient, tabular
from botsys.learning.options import FitOptions, Method
from botsys.learning.results import ResultTrainer
from botsys.learning.trainer import Trainer
from botsys.learning.value import VALUE_TRAINER, valuation_of
from botsys.models.encoded import EncodedModel
from botsys.models.model import Family, Model
from botsys.steps.step import MOST_SEATS
from botsys.steps.table import StepTable
from botsys.support.arrays import Floats
from botsys.training.survey import Survey

LESSONS = 8
"""Passes over a teacher's games."""


@dataclass(eq=False)
class Lineage:
    """A model for each trainer, by its name, all of one family."""

    family: Family
    models: dict[str, Model]
    _sums: dict[str, tuple[int, Floats]] = field(default_factory=dict)

    def update(self, name: str, model: Model) -> None:
        count, total = self._sums.get(name, (0, np.zeros(1)))
        self.models[name], self._sums[name] = model, (count + 1, total + model.weights)

    def means(self) -> dict[str, EncodedModel]:
        """The models, with their mean weights since this was last asked. Those are less noisy."""
        means, sums, self._sums = {}, self._sums, {}
        for name, model in self.models.items():
            if isinstance(model, EncodedModel):
                count, total = sums.get(name, (1, model.weights))
                means[name] = replace(model, weights=total / count, squares=None, step=None)
        return means


@dataclass
class Ensemble:
    """Understudies learn from the actors' games: the other family's, or a table's average."""

    trainers: Sequence[Trainer]
    survey: Survey
    acting: Lineage
    understudy: Lineage | None

    @classmethod
    def of(
        cls,
        trainers: Sequence[Trainer],
        survey: Survey,
        models: dict[str, Model],
        understudies: dict[str, Model],
        family: Family,
        *,
        is_settled: bool,
    ) -> "Ensemble":
        """Where a policy acts, it is a network's, which can learn whatever the other can."""
        if survey.is_tabular:
            own: tuple[Family, Family | None] = "logistic", "logistic"
        elif is_settled:
            own = family, None
        else:
            own = (
                ("logistic", "mlp")
                if survey.by_value and family == "logistic"
                else ("mlp", "logistic")
            )
        return cls(
            trainers, survey, Lineage(own[0], models), own[1] and Lineage(own[1], understudies)
        )

    def learn(self, tables: Mapping[str, StepTable], options: FitOptions, alone: bool) -> None:
        """`alone` leaves the understudy out."""
        for lineage in filter(None, (self.acting, None if alone else self.understudy)):
            for trainer in self.trainers:
                if steps := tables.get(trainer.name):
                    start = lineage.models.get(trainer.name) or self._new(
                        trainer, steps, lineage.family
                    )
                    method, needs_all = self._task(trainer, lineage is self.acting)
                    own = replace(options, method=method, start=start)
                    lineage.update(
                        trainer.name,
                        trainer.partial_fit(steps if needs_all else _third_of(steps), own),
                    )

    def take_after(
        self, inherited: Mapping[str, Model], tables: Mapping[str, StepTable], options: FitOptions
    ) -> None:
        """Start from a teacher's models where they are of this kind, and else from its play."""
        value = inherited.get(VALUE_TRAINER)
        valuation = value and replace(valuation_of(value), search=self.survey.valuation.search)
        for lineage, trainer in product(
            filter(None, (self.acting, self.understudy)), self.trainers
        ):
            if not (steps := tables.get(trainer.name)):
                continue
            model: Model = self._new(trainer, steps, lineage.family)
            old = inherited.get(trainer.name)
            if old and valuation == self.survey.valuation and _kind(old) == _kind(model):
                lineage.update(trainer.name, replace(old, greedy=model.greedy))
                continue
            for _ in range(1 if trainer.name == VALUE_TRAINER else LESSONS):
                model = trainer.partial_fit(
                    steps, replace(options, method="imitation", start=model)
                )
            assert isinstance(model, EncodedModel)
            lineage.update(trainer.name, replace(model, squares=None))

    def means(self) -> dict[Family, dict[str, EncodedModel]]:
        """What could be published. Of a table, that is only its average."""
        return {each.family: each.means() for each in filter(None, (self.acting, self.understudy))}

    def prefer(self, family: Family) -> None:
        """Where a value model picks the moves, the stronger one does."""
        if self.survey.by_value and self.understudy and self.understudy.family == family:
            self.acting, self.understudy = self.understudy, self.acting

    def _task(self, trainer: Trainer, is_acting: bool) -> tuple[Method, bool]:
        """How a model learns, and whether it needs all of a round's steps."""
        survey = self.survey
        if trainer.name == VALUE_TRAINER:
            # Without a board to find patterns on, either family's may well come to act.
            return "advantages", is_acting or (survey.by_value and not trainer.boards)
        sees_enough = isinstance(trainer, ResultTrainer) == survey.with_results
        if is_acting and sees_enough and not survey.by_value:
            return "advantages", True
        return "imitation", survey.is_tabular or (survey.by_value and is_acting)

    def _new(self, trainer: Trainer, steps: StepTable, family: Family) -> EncodedModel:
        survey, is_value = self.survey, trainer.name == VALUE_TRAINER
        if survey.is_tabular and not is_value:
            return tabular.new_table(trainer, steps)
        model = gradient.new_model(trainer, steps, family)
        return replace(
            model, greedy=survey.by_value, valuation=survey.valuation if is_value else None
        )


def _kind(model: Model) -> tuple[object, ...]:
    is_value = model.trainer == VALUE_TRAINER
    return type(model), is_value and model.greedy, tabular.is_table(model)


def _third_of(steps: StepTable) -> StepTable:
    """Every third game's."""
    _, games = np.unique(steps.episodes // MOST_SEATS, return_inverse=True)
    return steps.take(np.flatnonzero(games % 3 == 0))
