"""Hedge (Freund and Schapire, 1997) in every view of a small game with secrets, such as Kuhn poker.

The current policy cycles around the equilibrium, while its average converges there. So the average
is what is logged and published.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from botsys.bots.trained import route
from botsys.decisions.picks import Picks
from botsys.engine.bot import Bot, uniform
from botsys.learning import tabular
from botsys.learning.features import winsorized
from botsys.learning.new_models import new_table
from botsys.learning.trainer import Trainer
from botsys.learning.value import VALUE_TRAINER
from botsys.models.encoded import EncodedModel
from botsys.models.lookup import LookupModel
from botsys.models.model import softmax
from botsys.steps.table import StepTable
from botsys.support.arrays import Floats
from botsys.training.algorithms.base import Algorithm, Diagnostics, standardised
from botsys.training.algorithms.experience import Experience, Explorer, RolloutBuffer
from botsys.training.recorder import Taken

MATCH_STEPS = 8000
RATE = 0.7
"""Logits gained for a standard deviation of advantage."""
LEAST_RATE = 0.5
"""The share of `RATE` below which the learning rate does not decay."""
OPTIMISM = 3.0
"""The optimistic update adds this many times the change since the last step. It damps cycling."""
FIRST_SHRINK = 0.1
"""The weight decay on the logits, which pulls toward uniform play, at the start of a run."""
LAST_SHRINK = 0.025
"""The same weight decay at the end of the run."""
USUAL_VISITS = 60
"""Those decays are for a view with this many visits in a match. Rarer views get more, to damp
their noise. Commoner ones get less, since the decay also keeps them from the equilibrium."""
PRIOR_VISITS = 10
"""A view with n visits in a match takes n / (n + this) of a full step. Small matches use less."""
CROWDING = 5
"""A view's step is divided by 1 + this × its share of all visits. A common view must move slowly,
since the rivals' best responses swing with it."""
MOST_WEIGHT = 20
"""The cap on a step's importance weight, 1 / probability. A much-visited view has a higher one."""
AVERAGING = 2
"""In the average of the play, update t counts as t to this power."""


@dataclass(eq=False)
class TableExplorer(Explorer):
    averages: Mapping[str, EncodedModel]

    def probabilities(self, picks: Picks) -> Floats:
        return self.teacher.probabilities(picks) if self.teacher else self._by(self.models, picks)

    def record(self, rollout: RolloutBuffer, trainer: Trainer, taken: Taken) -> None:
        rollout.add_decisions(trainer, taken, self.states_of(taken.picks))
        if rollout.is_logged:
            chances = taken.chances if self.teacher else self._by(self.averages, taken.picks)
            rollout.log(trainer, taken._replace(chances=chances))

    def _by(self, models: Mapping[str, EncodedModel], picks: Picks) -> Floats:
        trainer = route(self.trainers, picks.topic)
        if not (trainer and trainer.name in models):
            return uniform(picks)
        return softmax(trainer.scores(models[trainer.name], picks), picks.legal, 1)


class Hedge(Algorithm):
    """The value model is only a baseline. λ is 1, since a lagging one would worsen the cycling."""

    trace_decay, averaging, fewest_updates = 1.0, AVERAGING, 400

    def describe(self) -> list[str]:
        return [
            "Algorithm: Hedge, with a table of every view, since the game is small, with secrets.",
            "It does not look ahead: good play may be mixed, and a search would be predictable.",
        ]

    def explorer(self, progress_remaining: float, teacher: Bot | None) -> Explorer:
        models, valuation = dict(self.progress.models), self.plan.valuation
        return TableExplorer(self.game, self.trainers, models, valuation, teacher, self.averaged())

    def match_steps(self, explorer: Explorer) -> int:
        return MATCH_STEPS

    def new_policy(self, trainer: Trainer, steps: StepTable) -> EncodedModel:
        return new_table(trainer, steps)

    def learn(
        self, experience: Experience, progress_remaining: float, rng: np.random.Generator
    ) -> Diagnostics:
        critic, scale = self.optimiser(VALUE_TRAINER), self.rate_scale(progress_remaining)
        errors, found = self.learn_values(critic, experience.tables[VALUE_TRAINER], 1, scale, rng)
        self.keep(critic)
        entropy = count = 0.0
        for trainer in self.trainers:
            if (rows := experience.positions.get(trainer.name)) is not None:
                steps = experience.tables[trainer.name]
                self._step(
                    trainer, steps, standardised(winsorized(errors[rows])), progress_remaining
                )
                entropy -= float(steps.probabilities @ np.log(steps.probabilities + 1e-30))
                count += len(steps)
        return found | {"entropy": entropy / count}

    def averaged(self) -> dict[str, EncodedModel]:
        """The models, with each table as its average policy. Later updates count for more."""
        models = super().averaged()
        for name, model in models.items():
            if tabular.is_table(model) and name in self.progress.memory:
                models[name] = tabular.from_sums(model, self._memory(model)[1])
        return models

    def _step(
        self, trainer: Trainer, steps: StepTable, advantages: Floats, remaining: float
    ) -> None:
        """Add to each option's logit its mean advantage, importance-weighted by 1 / probability."""
        model = self.progress.models[trainer.name]
        assert tabular.is_table(model)
        places, (last_step, sums) = tabular.places_of(trainer, model, steps), self._memory(model)
        played = tabular.sums_at(model, places, steps.probabilities)
        visits = played.sum(axis=1, keepdims=True)
        seen = np.broadcast_to(visits, played.shape).ravel()[places[steps.actions]]
        most = np.maximum(seen / PRIOR_VISITS, MOST_WEIGHT)
        rarity = np.minimum(1 / steps.probabilities[steps.actions], most)
        gained = tabular.sums_at(model, places[steps.actions], advantages * rarity)

        logits, step = model.weights.reshape(model.shape), np.zeros(played.shape)
        shrink = LAST_SHRINK * (FIRST_SHRINK / LAST_SHRINK) ** remaining
        shrink *= (USUAL_VISITS / (visits + 1)) ** np.where(visits < USUAL_VISITS, 0.25, 0.5)
        step[:, :-1] = gained[:, :-1] - gained[:, -1:] - shrink * logits * visits
        prior = np.clip(PRIOR_VISITS * 2 * len(steps) / MATCH_STEPS, 1.5, PRIOR_VISITS)
        step *= RATE * self.rate_scale(max(remaining, LEAST_RATE)) / (visits + prior)
        step /= 1 + CROWDING * visits / len(steps)
        logits = logits + (step + OPTIMISM * (step - last_step))[:, :-1]

        sums = sums + self.progress.numbers.get("updates", 0) ** AVERAGING * played
        self.progress.models[trainer.name] = replace(model, weights=logits.ravel())
        self.progress.memory[trainer.name] = np.ravel([step, sums])

    def _memory(self, model: LookupModel) -> Floats:
        """The table's last update, and the sums of probabilities behind its average policy."""
        shape = 2, *tabular.cells_of(model)
        return self.progress.memory.get(model.trainer, np.zeros(shape)).reshape(shape)
