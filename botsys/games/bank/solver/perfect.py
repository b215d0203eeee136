"""~perfect: the solved game as a bot."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from botsys.decisions.picks import Picks
from botsys.engine.bot import Bot, yes_no
from botsys.games.bank import view
from botsys.games.bank.house_rules import HouseRules
from botsys.games.bank.solver.grid import MARGINS, POTS, place
from botsys.games.bank.solver.solution import CERTAIN, solved
from botsys.games.bank.solver.sweeps import look_up
from botsys.support.arrays import Floats, Ints
from botsys.support.errors import BotsysError


class Perfect(Bot):
    slow = True

    def probabilities(self, picks: Picks) -> Floats:
        chances = np.zeros(len(picks))
        for rules, rounds_left, rows in _by_round(picks.state):
            risky = rows[picks.state[rows, view.SAFE_LEFT] == 0]
            if len(risky):
                banks = solved(rules, rounds_left).banks
                chances[risky] = read(banks[0], banks[1], picks.state[risky]) / CERTAIN
        return yes_no(chances.clip(0, 1))


def _by_round(state: Floats) -> Iterator[tuple[HouseRules, int, Ints]]:
    """Group state vectors by house rules and rounds left, and refuse what is not solved."""
    if (state[:, view.PLAYERS] != 2).any():
        players = int(state[:, view.PLAYERS].max())
        raise BotsysError(f"perfect play is known for two players only, not {players}")
    if not state[:, view.SEALED].all():
        raise BotsysError("perfect play is known for sealed calls only, not seat-order")
    columns = state[:, [view.SAFE_ROLLS, view.SEVEN_BONUS, view.ROUNDS_LEFT]].astype(np.int64)
    groups = np.ravel_multi_index(columns.T, columns.max(axis=0, initial=0) + 1)
    for group in np.unique(groups):
        rows = np.flatnonzero(groups == group)
        safe_rolls, seven_bonus, rounds_left = columns[rows[0]].tolist()
        rules = HouseRules(safe_rolls=safe_rolls, seven_bonus=seven_bonus, calls="sealed")
        yield rules, rounds_left, rows


def read(alone: NDArray[Any], together: NDArray[Any], state: Floats) -> Floats:
    """Look each state vector up in the table for who is in."""
    pot, lead = state[:, view.POT], state[:, view.LEAD]
    pots = place(pot, POTS)
    return np.where(
        state[:, view.RIVALS_IN] > 0,
        look_up(together, pots, place(lead, MARGINS)),
        look_up(alone, pots, place(lead + pot, MARGINS)),
    )
