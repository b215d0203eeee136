"""What the algorithms share: the value model's update, and a running average of the weights."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar, NamedTuple

import numpy as np

from botsys.engine.bot import Bot
from botsys.engine.game import Game
from botsys.learning.new_models import new_lookup, new_network
from botsys.learning.optimisers import Optimiser, optimiser_for, shuffled
from botsys.learning.trainer import Trainer
from botsys.learning.value import VALUE_TRAINER, PositionValueTrainer
from botsys.models.encoded import EncodedModel
from botsys.steps.table import StepTable
from botsys.support.arrays import Floats
from botsys.training.algorithms.experience import Experience, Explorer
from botsys.training.plan import Plan

LEAST_RATE = 0.03
"""The share of the first learning rate that is left at the end."""

Diagnostics = dict[str, float]


class Hyperparameters(NamedTuple):
    """The hyperparameters that come from a run's settings."""

    width: int
    learning_rate_scale: float
    discount: float
    trace_decay: float | None
    seed: int


@dataclass
class Progress:
    """All that an algorithm has learned. Models are replaced, and never changed."""

    models: dict[str, EncodedModel] = field(default_factory=dict)
    averages: dict[str, EncodedModel] = field(default_factory=dict)
    memory: dict[str, Floats] = field(default_factory=dict)
    """Each model's optimiser state, such as Adam's moments, by trainer name."""
    numbers: dict[str, float] = field(default_factory=dict)
    """Counters and running statistics, such as the number of updates, by name."""


class Algorithm(ABC):
    averaging: ClassVar[float]
    """In the published average, update t counts as t to this power (Shamir and Zhang, 2013)."""
    fewest_updates: ClassVar[int] = 120
    """A run of few games shrinks its matches, so that it still makes this many updates."""

    def __init__(
        self,
        game: Game,
        trainers: Sequence[Trainer],
        plan: Plan,
        hyper: Hyperparameters,
        progress: Progress,
        advisers: Sequence[Bot] = (),
    ) -> None:
        """`advisers` are the rule bots in the pool, whose moves an algorithm may learn from."""
        self.game, self.trainers, self.plan, self.hyper = game, trainers, plan, hyper
        self.progress, self.advisers = progress, advisers
        self.value = next(each for each in trainers if isinstance(each, PositionValueTrainer))

    @property
    @abstractmethod
    def trace_decay(self) -> float:
        """λ, unless the settings give one."""

    @property
    def fewest_games(self) -> int:
        """The fewest games in a match, since its games share the cost of each model call."""
        return 24

    @abstractmethod
    def describe(self) -> list[str]:
        """The algorithm, and whether and why it looks ahead, in a line each."""

    @abstractmethod
    def explorer(self, progress_remaining: float, teacher: Bot | None) -> Explorer:
        """The bot that plays the next match."""

    @abstractmethod
    def match_steps(self, explorer: Explorer) -> int:
        """About how many steps this explorer's match should have. Each match makes one update."""

    @abstractmethod
    def learn(
        self, experience: Experience, progress_remaining: float, rng: np.random.Generator
    ) -> Diagnostics:
        """Update the models by one match."""

    def new_policy(self, trainer: Trainer, steps: StepTable) -> EncodedModel:
        if self.plan.policy_family == "logistic":
            return new_lookup(trainer, steps)
        return new_network(trainer, steps, self.hyper.width, self.hyper.seed)

    def averaged(self) -> dict[str, EncodedModel]:
        """The models to publish or, for a decision's own trainer, to start its fit from."""
        return dict(self.progress.averages)

    def start_missing(self, tables: Mapping[str, StepTable]) -> None:
        """Make a new model for each trainer that has steps in `tables` and no model yet."""
        for trainer in self.trainers:
            if trainer.name in tables and trainer.name not in self.progress.models:
                self.adopt(self.new_model(trainer, tables[trainer.name]))

    def new_model(self, trainer: Trainer, steps: StepTable) -> EncodedModel:
        if trainer is not self.value:
            return self.new_policy(trainer, steps)
        if self.plan.value_family == "logistic":
            return replace(new_lookup(trainer, steps), valuation=self.plan.valuation)
        model = new_network(trainer, steps, self.hyper.width, self.hyper.seed)
        return replace(model, valuation=self.plan.valuation)

    def adopt(self, model: EncodedModel) -> None:
        """Train on from this model, and reset its running average and its optimiser's state."""
        self.progress.models[model.trainer] = optimiser_for(model).model
        self.progress.averages[model.trainer] = replace(model, step=None)
        self.progress.memory.pop(model.trainer, None)

    def update(
        self, experience: Experience, progress_remaining: float, rng: np.random.Generator
    ) -> Diagnostics:
        if VALUE_TRAINER not in experience.tables:
            return {}
        self.start_missing(experience.tables)
        diagnostics, progress = self.learn(experience, progress_remaining, rng), self.progress
        progress.numbers["updates"] = updates = progress.numbers.get("updates", 0) + 1
        share = (self.averaging + 1) / (updates + self.averaging)
        for name, model in progress.models.items():
            before = progress.averages[name].weights
            progress.averages[name] = replace(
                model, weights=before + share * (model.weights - before)
            )
        return diagnostics

    def rate_scale(self, progress_remaining: float) -> float:
        return self.hyper.learning_rate_scale * max(progress_remaining, LEAST_RATE)

    def optimiser(self, name: str) -> Optimiser:
        return optimiser_for(self.progress.models[name], self.progress.memory.get(name))

    def keep(self, optimiser: Optimiser) -> None:
        name = optimiser.model.trainer
        self.progress.models[name], self.progress.memory[name] = optimiser.model, optimiser.memory

    def learn_values(
        self,
        optimiser: Optimiser,
        positions: StepTable,
        passes: int,
        scale: float,
        rng: np.random.Generator,
    ) -> tuple[Floats, Diagnostics]:
        """Regress values on λ-returns. Gives each return less its old value, and diagnostics."""
        discount, asked = self.hyper.discount, self.hyper.trace_decay
        trace_decay = self.trace_decay if asked is None else asked
        values, returns = self.value.returns(optimiser.model, positions, discount, trace_decay)
        order = shuffled(len(positions), passes * len(positions), rng)
        self.value.regress(optimiser, positions.state, returns, order, scale)
        errors = returns - values
        return errors, {
            "value_loss": float(np.mean(errors**2)),
            "explained_variance": float(1 - errors.var() / (returns.var() or 1)),
        }


def standardised(advantages: Floats) -> Floats:
    scaled: Floats = ((advantages - advantages.mean()) / (advantages.std() or 1)).clip(-10, 10)
    return scaled
