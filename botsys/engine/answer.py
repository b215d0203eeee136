"""Answer one whole decision, pick by pick."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from botsys.decisions.kinds import Decision
from botsys.decisions.picks import Menu, Picks
from botsys.engine.bot import Bot
from botsys.engine.luck import derive_seed, draw, game_keys


class Pick(NamedTuple):
    menu: Menu
    probabilities: list[float]
    choice: int


class Answer(NamedTuple):
    action: Any
    picks: list[Pick]
    """The picks that led to it, without those that had only one option."""


def answer(bot: Bot, decision: Decision, state: Sequence[float], seed: int) -> Answer:
    """`state` has a number for each of the game's features. The same seed draws the same action."""
    features, zero = np.array([state], np.float64), np.zeros(1, np.int64)
    picks: list[Pick] = []
    chosen, menu = decision.next_pick(())
    while menu:
        chances = bot.probabilities(Picks.of(decision.topic, features, [menu]))
        luck = game_keys(derive_seed("answer", seed), zero + len(chosen))
        choice = int(draw(chances, luck, zero, zero)[0])
        picks.append(Pick(menu, chances[0].tolist(), choice))
        chosen, menu = decision.next_pick((*chosen, choice))
    return Answer(decision.action(chosen), picks)
