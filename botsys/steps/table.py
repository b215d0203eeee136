"""Many steps of one trainer as arrays, which is how fits read them."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from itertools import chain

import numpy as np

from botsys.decisions.picks import Picks
from botsys.steps.step import MOST_SEATS, LearningStep
from botsys.support.arrays import Floats, Ints

_BY_OPTION = {"named", "candidates", "probabilities", "playouts"}


@dataclass(frozen=True)
class StepTable:
    """The last four arrays have a row for each option of each step; the rest, for each step."""

    state: Floats
    rewards: Floats
    sizes: Ints
    """How many options each step had."""
    chosen: Ints
    """The action's place among its step's options."""
    generations: Ints
    episodes: Ints
    """An episode id, shared by the steps of one seat in one game."""
    values: Floats
    """NaN where the log has none."""
    named: Ints
    """The column that has the option's name, or -1."""
    candidates: Floats
    """The option's features, if it has more than a name. They fill the last columns."""
    probabilities: Floats
    """The policy's probability of each option or, where the log has none, the action one-hot."""
    playouts: Floats
    """NaN where the option was not played out."""

    def __len__(self) -> int:
        return len(self.state)

    @property
    def first_options(self) -> Ints:
        """The row of each step's first option."""
        return np.cumsum(self.sizes) - self.sizes

    @property
    def actions(self) -> Ints:
        """The row of the option that each step took."""
        return self.first_options + self.chosen

    @property
    def owners(self) -> Ints:
        """The step of each option."""
        return np.repeat(np.arange(len(self)), self.sizes)

    def columns(self, options: Ints, width: int) -> Floats:
        """These options' rows, with a number for each of their trainer's `width` columns."""
        rows: Floats = (self.named[options, None] == np.arange(width)).astype(np.float64)
        rows[:, width - self.candidates.shape[1] :] += self.candidates[options]
        return rows

    def are_alike(self, options: Ints) -> bool:
        """Whether these options all have the same columns."""
        return not (np.ptp(self.named[options]) or np.ptp(self.candidates[options], axis=0).any())

    @classmethod
    def of(cls, steps: Sequence[LearningStep], columns: tuple[str, ...]) -> "StepTable":
        """The one conversion from logged steps, so a refit sees the same numbers as the run did."""
        places = {name: place for place, name in enumerate(columns)}
        width = max(len((step.decision.candidates or [[]])[0]) for step in steps)
        named, candidates, probabilities, playouts = [], [], [], []
        for step in steps:
            options, rows = step.decision.options, step.decision.candidates
            is_described = rows and len(rows[0]) == len(columns)
            named.append([-1 if is_described else places.get(name, -1) for name in options])
            candidates.append(rows or [[0.0] * width] * len(options))
            probabilities.append(step.probabilities or [name == step.action for name in options])
            playouts.append(step.playouts or [None] * len(options))
        return cls(
            state=np.array([step.state for step in steps], np.float64),
            rewards=np.array([step.reward for step in steps], np.float64),
            sizes=np.array([len(step.decision.options) for step in steps]),
            chosen=np.array([step.decision.options.index(step.action) for step in steps]),
            generations=np.array([step.generation or 0 for step in steps]),
            episodes=np.array([_episode(step) for step in steps]),
            values=np.array([step.value for step in steps], np.float64),
            named=np.array([*chain.from_iterable(named)]),
            candidates=np.array([*chain.from_iterable(candidates)], np.float64),
            probabilities=np.array([*chain.from_iterable(probabilities)], np.float64),
            playouts=np.array([*chain.from_iterable(playouts)], np.float64),
        )

    @classmethod
    def of_picks(
        cls, answered: Sequence[tuple[Picks, Floats, Ints]], columns: tuple[str, ...]
    ) -> "StepTable":
        """From (picks, probabilities, choices), without a log. The other fields are 0 or NaN."""
        parts = []
        for picks, chances, choices in answered:
            steps, options, named, candidates = picks.legal_options(columns)
            sizes = np.bincount(steps, minlength=len(picks))
            chosen = np.bincount(steps[options < choices[steps]], minlength=len(picks))
            parts.append((picks.state, sizes, chosen, named, candidates, chances[steps, options]))
        state, sizes, chosen, named, candidates, chances = map(
            np.concatenate, zip(*parts, strict=True)
        )
        return cls(
            state=state,
            rewards=np.zeros(len(state)),
            sizes=sizes,
            chosen=chosen,
            generations=np.zeros(len(state), np.int64),
            episodes=np.zeros(len(state), np.int64),
            values=np.full(len(state), np.nan),
            named=named,
            candidates=candidates,
            probabilities=chances,
            playouts=np.full(len(named), np.nan),
        )

    @classmethod
    def join(cls, tables: Sequence["StepTable"]) -> "StepTable":
        width = max(table.candidates.shape[1] for table in tables)
        tables = [
            t if t.candidates.shape[1] else replace(t, candidates=np.zeros((len(t.named), width)))
            for t in tables
        ]
        names = [field.name for field in fields(cls)]
        return cls(*(np.concatenate([getattr(table, name) for table in tables]) for name in names))

    def take(self, steps: Ints) -> "StepTable":
        """These steps, in this order."""
        sizes = self.sizes[steps]
        shifts = self.first_options[steps] - (np.cumsum(sizes) - sizes)
        options = np.arange(sizes.sum()) + np.repeat(shifts, sizes)
        names = [field.name for field in fields(self)]
        return StepTable(*(getattr(self, n)[options if n in _BY_OPTION else steps] for n in names))


def _episode(step: LearningStep) -> int:
    return zlib.crc32(str(step.game).encode()) * MOST_SEATS + (step.seat or 0)
