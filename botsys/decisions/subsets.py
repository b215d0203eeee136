"""A `Subset` as one pick among complete answers, so that a bot can try each answer out."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from botsys.decisions.kinds import Chosen, Decision, Subset
from botsys.decisions.picks import Menu
from botsys.support.arrays import Floats

MOST_ANSWERS = 256
COUNTED = np.arange(1, 9)
"""The values of a feature that are counted, as in "three of the dice show 5"."""

Features = tuple[tuple[float, ...], ...]
Answer = tuple[int, ...]
"""The indexes of the candidates that are picked."""


@dataclass(frozen=True)
class WholeSubset(Decision):
    """Each option is a set of candidates, described by its size, its sums and its counts.

    Answers that differ only by candidates with equal features are one option. Where there are too
    many answers, the subset is still picked one candidate at a time, with options of the same form.
    """

    kind = "subset"
    subset: Subset
    answers: Sequence[Answer]
    """The candidates of each option. Empty if the subset is picked one candidate at a time."""
    whole_menu: Menu | None

    @classmethod
    def of(cls, subset: Subset, chosen: Chosen) -> "WholeSubset":
        """A subset that has been begun with the picks `chosen` goes on pick by pick."""
        answers, menu = _answers(_features(subset), subset.fewest, subset.most)
        if len(answers) < 2 or chosen:
            return cls(subset.name, subset, [], None)
        return cls(subset.name, subset, answers, menu)

    @staticmethod
    def columns(features: Sequence[str]) -> tuple[str, ...]:
        counts = (f"with {feature} = {value}" for feature in features for value in COUNTED)
        return "whole", "picked", *(f"sum of {feature}" for feature in features), *counts

    def menu(self, chosen: Chosen) -> Menu | None:
        if self.whole_menu:
            return None if chosen else self.whole_menu
        if not (menu := self.subset.menu(chosen)):
            return None
        paths = [(*chosen, option) for option in range(len(menu.options))]
        answers = [tuple(self.subset.split(path)[0]) for path in paths]
        rows = _described(_features(self.subset), answers)
        rows[:, 0] = [self.subset.menu(path) is None for path in paths]
        return Menu(menu.options, rows)

    def action(self, chosen: Chosen) -> Any:
        if not self.whole_menu:
            return self.subset.action(chosen)
        return [self.subset.candidates[index] for index in self.answers[chosen[0]]]

    def _choices(self, action: Any) -> Chosen:
        chosen = self.subset._choices(action)
        if not self.whole_menu:
            return chosen
        features = _features(self.subset)
        kinds = [sorted(map(features.__getitem__, answer)) for answer in self.answers]
        return (kinds.index(sorted(map(features.__getitem__, self.subset.split(chosen)[0]))),)

    def plain_picks(self, chosen: Chosen) -> Chosen | None:
        """The picks of `subset` that give the same action, or None if more are to come."""
        chosen, menu = self.next_pick(chosen)
        return None if menu else self.subset.choices_for(self.action(chosen))


def in_form_of(model: Decision, decision: Decision) -> Decision:
    """`decision` as a `WholeSubset` if `model`, the same decision in the original game, is one."""
    if isinstance(model, WholeSubset) and isinstance(decision, Subset):
        return WholeSubset(model.name, decision, model.answers, model.whole_menu)
    return decision


def _features(subset: Subset) -> Features:
    return tuple(tuple(candidate.features) for candidate in subset.candidates)


@lru_cache(maxsize=2048)
def _answers(features: Features, fewest: int, most: int | None) -> tuple[list[Answer], Menu | None]:
    alike = defaultdict(list)
    for index, own in enumerate(features):
        alike[own].append(index)
    most, answers = len(features) if most is None else most, list[Answer]([()])
    left = len(features)
    for indexes in alike.values():
        left -= len(indexes)
        longer = (
            (*answer, *indexes[:count]) for answer in answers for count in range(len(indexes) + 1)
        )
        answers = [answer for answer in longer if fewest - left <= len(answer) <= most]
        if len(answers) > MOST_ANSWERS:
            return [], None
    answers = [tuple(sorted(answer)) for answer in answers]
    names = tuple(" + ".join(f"#{index + 1}" for index in answer) or "none" for answer in answers)
    return answers, Menu(names, _described(features, answers))


def _described(features: Features, answers: Sequence[Answer]) -> Floats:
    """A row of `WholeSubset.columns` for each answer."""
    numbers = np.array(features, np.float64).reshape(len(features), -1)
    counted = (numbers[:, :, None] == COUNTED).reshape(len(features), -1)
    each = np.column_stack([np.ones(len(features)), numbers, counted])
    sums = [each[list(answer)].sum(axis=0) for answer in answers]
    return np.column_stack([np.ones(len(answers)), sums])
