"""One round of backward induction, against a rival with known habits or against perfect play."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from botsys.games.bank.house_rules import HouseRules
from botsys.games.bank.solver import sweeps
from botsys.games.bank.solver.grid import MARGINS, POTS, throws
from botsys.games.bank.solver.sweeps import ROLL, VALUE
from botsys.support.arrays import Floats

FINAL: Floats = (np.sign(MARGINS) + 1) / 2
"""The win share by lead when no round is left."""

Habits = Callable[[int, int], Floats]
"""(safe rolls left, number of pots) -> a rival's chance of banking, as (2, pots, margins).
Index 0 is for the rival in alone, and 1 for both in. Margins are from the rival's side."""


class Stage(NamedTuple):
    """The sweeps for one number of safe rolls left, each from its own player's side."""

    alone: Floats
    together: Floats
    rival_alone: Floats

    def opening(self) -> Floats:
        """The win chance by lead, if the round starts here: nobody may bank the empty pot."""
        return np.array(self.together[ROLL, 0])


def stages(rules: HouseRules, ended: Floats, habits: Habits | None = None) -> Iterator[Stage]:
    """A round's stages, from no safe roll left to all. `ended` is the win chance by lead after it.

    The safe stages cover only the pots that play can reach.
    """
    rival_ended = ended if habits is None else 1 - ended[::-1]
    busted = np.interp(MARGINS - POTS[:, None], MARGINS, ended)
    rival_busted = np.interp(MARGINS - POTS[:, None], MARGINS, rival_ended)
    ahead: list[Floats] | list[None] = [None] * 3
    for safe_left, pots in enumerate(_reachable_pots(rules)):
        throw = throws(True, rules.seven_bonus) if safe_left else throws(False)
        alone = rival_alone = sweeps.alone(throw, ahead[0], ended, busted[:pots], None)
        habit = None
        if habits:
            habit_alone, habit_together = habits(safe_left, pots)
            rival_alone = sweeps.alone(
                throw, ahead[2], rival_ended, rival_busted[:pots], habit_alone
            )
            habit = habit_together[:, ::-1].copy()
        only_i = 1 - rival_alone[ROLL, :, ::-1]
        together = sweeps.together(throw, ahead[1], ended, only_i, alone[ROLL], habit)
        stage = Stage(alone, together, rival_alone)
        ahead = [tables[VALUE] for tables in stage]
        yield stage


def _reachable_pots(rules: HouseRules) -> list[int]:
    """How many of the grid's pots play can reach, by safe rolls left."""
    after, counts = throws(True, rules.seven_bonus).pots, [1]
    for _ in range(rules.safe_rolls):
        counts.append(int(np.ceil(after[: counts[-1]].max())) + 1)
    return [len(POTS), *counts[-2::-1]]
