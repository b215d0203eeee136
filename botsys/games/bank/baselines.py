"""BANK's rule-based bots."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from botsys.decisions.picks import Picks
from botsys.engine.bot import Bot, yes_no
from botsys.games.bank import rules
from botsys.games.bank.view import LEAD, POT, ROLL, SAFE_LEFT, SEVEN_BONUS
from botsys.support.arrays import Floats
from botsys.support.compiled import kernel
from botsys.support.errors import BotsysError


@dataclass
class Random(Bot):
    chance: float = 0.3

    def __post_init__(self) -> None:
        if not 0 <= self.chance <= 1:
            raise BotsysError(f"~random's setting is a chance from 0 to 1, not {self.chance:g}")

    def probabilities(self, picks: Picks) -> Floats:
        return yes_no(np.full(len(picks), self.chance))


@dataclass
class Threshold(Bot):
    pot: float = 150

    def probabilities(self, picks: Picks) -> Floats:
        return yes_no(picks.state[:, POT] >= self.pot)


@dataclass
class ExpectedValue(Bot):
    share: float = 0.95

    def probabilities(self, picks: Picks) -> Floats:
        return yes_no(picks.state[:, POT] >= self.share * _expected_pots(picks.state))


@dataclass
class Leader(Bot):
    margin: float = 0
    """How far ahead banking must put it."""

    def probabilities(self, picks: Picks) -> Floats:
        lead, pot, roll = picks.state[:, LEAD], picks.state[:, POT], picks.state[:, ROLL]
        return yes_no((roll >= 3) & (lead <= self.margin) & (lead + pot > self.margin))


_THROWS = tuple(product(range(1, 7), repeat=2))


@kernel
def _expected_pots(state: Floats) -> Floats:
    totals = np.zeros(len(state))
    for pick in range(len(state)):
        pot, bonus = int(state[pick, POT]), int(state[pick, SEVEN_BONUS])
        for first, second in _THROWS:
            totals[pick] += max(
                rules.pot_after(pot, first, second, state[pick, SAFE_LEFT] > 0, bonus), 0
            )
    return totals / len(_THROWS)
