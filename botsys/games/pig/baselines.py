"""Pig's rule-based bots."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from botsys.decisions.picks import Picks
from botsys.engine.bot import Bot, yes_no
from botsys.games.pig.solver import solve
from botsys.support.arrays import Bools, Floats


@dataclass
class Threshold(Bot):
    total: float = 20

    def probabilities(self, picks: Picks) -> Floats:
        _, _, turn_total = picks.state.T
        return yes_no(turn_total >= self.total)


class Perfect(Bot):
    slow = True

    def probabilities(self, picks: Picks) -> Floats:
        return yes_no(_perfect_holds()[tuple(picks.state.T.astype(np.int64))])


@cache
def _perfect_holds() -> Bools:
    _, holds = solve(None)
    return np.asarray(holds[0], np.bool_)
