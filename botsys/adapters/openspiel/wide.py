"""The options of a game that has too many actions for each to have a flag and weights.

Only the legal ones are listed, so a choice is a place among them. The commonest have weights of
their own, and each is described by the characters of its words: "33344" has three 3s and two 4s.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from botsys.adapters.openspiel.lookahead import SpielLookahead, random_positions
from botsys.decisions.picks import Menu
from botsys.encoder.move import remember
from botsys.support.arrays import Floats

MOST_FLAGGED = 20_000
"""A game with more actions is wide."""
MOST_NAMED, MOST_CHARACTERS, SURVEYED_OPTIONS = 512, 48, 30_000


class WideLookahead(SpielLookahead):
    def action(self, position: Any, option: int) -> int:
        action: int = position.legal_actions()[option]
        return action

    def options(self, position: Any) -> Sequence[int]:
        return range(len(self.names(position)))

    def names(self, position: Any) -> Sequence[int]:
        return super().options(position)

    def child(self, position: Any, option: int, key: int) -> Any:
        return super().child(position, self.action(position, option), key)

    def advance(self, position: Any, option: int, key: int) -> bool:
        return super().advance(position, self.action(position, option), key)


class WideActions:
    """Names and features for a wide game's actions, fitted repeatably on seeded random games."""

    def __init__(self, spiel: Any) -> None:
        offered, written = Counter[int](), Counter[str]()
        left = SURVEYED_OPTIONS
        for state in random_positions(spiel):
            legal = state.legal_actions()
            offered.update(legal)
            written.update("".join(map(state.action_to_string, legal)))
            if (left := left - len(legal)) < 0:
                break
        self.named = _names(sorted(action for action, _ in offered.most_common(MOST_NAMED)))
        self._characters = sorted(each for each, _ in written.most_common(MOST_CHARACTERS))
        self.features = ("length", *(f"count of {each!r}" for each in self._characters))
        self._rows: dict[str, Floats] = {}

    def menu(self, state: Any) -> Menu:
        legal = state.legal_actions()
        return Menu(_names(legal), np.array([self._row(state.action_to_string(a)) for a in legal]))

    def _row(self, words: str) -> Floats:
        if (row := self._rows.get(words)) is None:
            row = np.array([len(words), *map(words.count, self._characters)], np.float64)
            remember(self._rows, words, row)
        return row


def _names(actions: Sequence[int]) -> tuple[str, ...]:
    return tuple(f"action {action}" for action in actions)
