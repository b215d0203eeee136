"""Policy mirror descent on playouts, for games that are cheap to play out.

The playing policy steps toward the options whose playouts scored higher. Where good play is mixed
it cycles around the equilibrium, so the published one is fitted on many generations' steps.
"""

from dataclasses import replace

import numpy as np
from pydantic import Field

from botsys.learning.options import FitOptions
from botsys.learning.threads import fitting
from botsys.learning.trainer import Trainer
from botsys.models.model import Family, Model
from botsys.steps.buffer import REPLAY_CAPACITY
from botsys.steps.table import StepTable
from botsys.training.learners.sampling import SamplingLearner
from botsys.training.settings import SamplingSettings


class MirrorDescentSettings(SamplingSettings):
    model_family: Family = "logistic"
    playouts: int = Field(4, ge=1, le=1024)
    region_steps: int = Field(100, ge=0)

    def fit_options(self, generation: int) -> FitOptions:
        return FitOptions(
            self.method,
            self.model_family,
            rate=self.rate_at(generation),
            smoothing=self.smoothing,
            playouts=self.playouts,
        )


class MirrorDescent(SamplingLearner):
    schema = MirrorDescentSettings
    about = "mirror descent on playouts. The bot plays by its policy, and does not look ahead."
    settings: MirrorDescentSettings
    most_steps = REPLAY_CAPACITY // 2  # An update needs two generations in the buffer.

    def fit(self, generation: int) -> dict[str, Model]:
        fitted = super().fit(generation)
        for name, old in self.inherited.items() if not generation else ():
            if type(old) is type(fitted.get(name)) and not old.greedy:
                self.models[name] = old
        with fitting():
            practised = {
                trainer.name: self._step(trainer, model, generation)
                for trainer in self.players
                if (model := self.models.get(trainer.name) or fitted.get(trainer.name))
            }
        self.models = fitted | practised
        return fitted

    def _step(self, trainer: Trainer, start: Model, generation: int) -> Model:
        """One update. Each region blends the plain and the damped step by `trainer.damping`."""
        options = replace(self.settings.fit_options(generation), start=start)
        if not (latest := self.steps_of(trainer, generation)):
            return start
        if not trainer.damping or type(start) is not Model:
            return self._damped(trainer, latest, options, generation)
        plain = trainer.partial_fit(latest, options)
        if not any(trainer.damping):
            return plain
        change = self._damped(trainer, latest, options, generation).weights - plain.weights
        return trainer.model(plain.weights + np.reshape(trainer.damping, (-1, 1, 1)) * change)

    def _damped(
        self, trainer: Trainer, latest: StepTable, options: FitOptions, generation: int
    ) -> Model:
        """A step of optimistic mirror descent, which also shrinks the logits toward 0."""
        settings, model, rate, extra = self.settings, options.start, options.rate, 0.0
        if settings.optimism and (earlier := self.steps_of(trainer, generation - 1)):
            extra = rate * settings.optimism
            model = trainer.partial_fit(earlier, replace(options, rate=-extra))
        shrink = min(rate * settings.shrink, 1)
        options = replace(options, start=model, rate=rate + extra, shrink=shrink)
        return trainer.partial_fit(latest, options)
