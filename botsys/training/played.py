"""What some games yield for learning: lines for the logs, and the same steps as arrays."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress, islice
from typing import TypeVar

import numpy as np

from botsys.decisions.picks import Picks
from botsys.learning.trainer import COMPANIONS, Trainer
from botsys.steps.step import LearningStep, LoggedDecision
from botsys.steps.table import StepTable
from botsys.support.arrays import Floats, Ints

T = TypeVar("T")

STEPS_AT_ONCE = 512
"""Steps converted at a time. As objects they take several times the memory of lines and arrays."""


@dataclass(frozen=True)
class Played:
    """Log lines and step tables, by trainer name. Workers build it, to spare the main process."""

    lines: dict[str, bytes] = field(default_factory=dict)
    tables: dict[str, StepTable] = field(default_factory=dict)
    """Steps for the replay buffers. A run keeps none for the value model or the actors."""
    games: int = 0
    steps: int = 0
    """How many steps were learned from, logged or not."""
    stalled: int = 0
    """Games that were cut off."""

    @classmethod
    def of(
        cls, steps: Mapping[Trainer, Iterable[LearningStep]], generation: int, games: int = 0
    ) -> "Played":
        """Stamp the steps with their generation and feature version, and convert them."""
        parts = []
        for trainer, own in steps.items():
            key, left = trainer.names.key, iter(own)
            while some := [*islice(left, STEPS_AT_ONCE)]:
                for step in some:
                    step.generation, step.feature_version = generation, trainer.full_version
                    step.names = key
                lines = {trainer.name: b"".join(step.to_line() for step in some)}
                parts.append(cls(lines, _replayed(trainer, some), steps=len(some)))
        return replace(cls.join(parts), games=games)

    @classmethod
    def join(cls, parts: Sequence["Played"]) -> "Played":
        lines = by_name(part.lines for part in parts)
        return cls(
            {name: b"".join(own) for name, own in lines.items()},
            join_tables(part.tables for part in parts),
            sum(part.games for part in parts),
            sum(part.steps for part in parts),
            sum(part.stalled for part in parts),
        )


def _replayed(trainer: Trainer, steps: Sequence[LearningStep]) -> dict[str, StepTable]:
    if trainer.model_set == COMPANIONS:
        return {}
    return {trainer.name: StepTable.of(steps, trainer.layout.columns)}


def join_tables(parts: Iterable[Mapping[str, StepTable]]) -> dict[str, StepTable]:
    return {name: StepTable.join(tables) for name, tables in by_name(parts).items()}


def by_name(parts: Iterable[Mapping[str, T]]) -> dict[str, list[T]]:
    """Each name's values, from the parts that have it."""
    grouped: dict[str, list[T]] = {}
    for part in parts:
        for name, value in part.items():
            grouped.setdefault(name, []).append(value)
    return grouped


def rewards_of(payoffs: Floats) -> Floats:
    """Convert payoffs (0 to 1) to the rewards in logs, GEMP's: -1 for a loss and 1 for a win."""
    return np.round(2 * payoffs - 1, 4)


def steps_of(
    picks: Picks,
    chances: Floats,
    choices: Ints,
    rewards: Floats,
    games: Ints,
    seats: Ints,
    playouts: Floats | None = None,
    values: Floats | None = None,
) -> Iterator[LearningStep]:
    """A `LearningStep` for each pick. Every array has a row for each pick."""
    legal = np.broadcast_to(picks.legal, chances.shape).tolist()
    all_chances, all_playouts = chances.tolist(), None if playouts is None else playouts.tolist()
    facts = (each.tolist() for each in (picks.state, choices, rewards, games, seats))
    for pick, (state, choice, reward, game, seat) in enumerate(zip(*facts, strict=True)):
        mask, labels = legal[pick], picks.options_of(pick)
        names = tuple(compress(labels, mask))
        decision = LoggedDecision(picks.topic.name, picks.topic.kind, names)
        if picks.candidates is not None:
            decision.candidates = picks.candidates[pick % len(picks.candidates), mask].tolist()
        step = LearningStep(state, labels[choice], reward, decision, game=game, seat=seat)
        step.probabilities = [
            float(f"{chance:.4g}") for chance in compress(all_chances[pick], mask)
        ]
        if all_playouts:  # NaN, for an option that was not played out, is written as null.
            step.playouts = [*compress(all_playouts[pick], mask)]
        if values is not None and not np.isnan(values[pick]):
            step.value = float(f"{values[pick]:.5g}")
        yield step
