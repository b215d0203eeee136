"""Many steps of one trainer as arrays, which is how fits read them."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from itertools import chain

import numpy as np

from botsys.decisions.picks import named_rows
from botsys.steps.step import LearningStep
from botsys.support.arrays import Floats, Ints


@dataclass(frozen=True)
class StepTable:
    """The first four arrays have a row for each step; the rest, for each option of each step."""

    state: Floats
    rewards: Floats
    sizes: Ints
    """How many options each step had."""
    chosen: Ints
    """The action's place among its step's options."""
    candidates: Floats
    probabilities: Floats
    """Uniform where the log has none."""
    playouts: Floats
    """NaN where the option was not played out."""

    def __len__(self) -> int:
        return len(self.state)

    @property
    def first_options(self) -> Ints:
        """The row of each step's first option."""
        return np.cumsum(self.sizes) - self.sizes

    @property
    def owners(self) -> Ints:
        """The step of each option."""
        return np.repeat(np.arange(len(self)), self.sizes)

    @classmethod
    def of(cls, steps: Sequence[LearningStep], columns: tuple[str, ...]) -> "StepTable":
        """Self-play and logs both come through here, so a refit sees the very same numbers."""
        sizes = [len(step.decision.options) for step in steps]
        candidates, probabilities, playouts = [], [], []
        for step, size in zip(steps, sizes, strict=True):
            decision = step.decision
            candidates.append(decision.candidates or named_rows(decision.options, columns, size)[0])
            probabilities.append(step.probabilities or [1 / size] * size)
            playouts.append(step.playouts or [None] * size)
        return cls(
            state=np.array([step.state for step in steps], np.float64),
            rewards=np.array([step.reward for step in steps], np.float64),
            sizes=np.array(sizes),
            chosen=np.array([step.decision.options.index(step.action) for step in steps]),
            candidates=np.concatenate(candidates, dtype=np.float64),
            probabilities=np.array([*chain.from_iterable(probabilities)], np.float64),
            playouts=np.array([*chain.from_iterable(playouts)], np.float64),
        )

    @classmethod
    def join(cls, tables: Sequence["StepTable"]) -> "StepTable":
        names = [field.name for field in fields(cls)]
        return cls(*(np.concatenate([getattr(table, name) for table in tables]) for name in names))

    def take(self, steps: Ints) -> "StepTable":
        """These steps, which must be in ascending order."""
        taken = np.zeros(len(self), np.bool_)
        taken[steps] = True
        options = np.repeat(taken, self.sizes)
        return StepTable(
            self.state[steps],
            self.rewards[steps],
            self.sizes[steps],
            self.chosen[steps],
            self.candidates[options],
            self.probabilities[options],
            self.playouts[options],
        )
