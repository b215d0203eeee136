"""BANK's rule-based bots."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from botsys.decisions.picks import Picks
from botsys.engine.bot import Bot, yes_no
from botsys.games.bank import rules
from botsys.games.bank.view import LEAD, POT, ROLL, SAFE_LEFT, SEVEN_BONUS
from botsys.support.arrays import Floats
from botsys.support.compiled import kernel
from botsys.support.errors import BotsysError

RANDOM, THRESHOLD, EXPECTED_VALUE, LEADER = range(4)


@dataclass
class Baseline(Bot):
    rule: ClassVar[int]
    setting: float

    def probabilities(self, picks: Picks) -> Floats:
        return yes_no(_chances(self.rule, float(self.setting), picks.state))


@dataclass
class Random(Baseline):
    rule = RANDOM
    setting: float = 0.3

    def __post_init__(self) -> None:
        if not 0 <= self.setting <= 1:
            raise BotsysError(f"~random's setting is a chance from 0 to 1, not {self.setting:g}")


@dataclass
class Threshold(Baseline):
    rule = THRESHOLD
    setting: float = 150


@dataclass
class ExpectedValue(Baseline):
    rule = EXPECTED_VALUE
    setting: float = 0.95


@dataclass
class Leader(Baseline):
    rule = LEADER
    setting: float = 0
    """It banks only when that takes its lead from at most this to more than this."""


@kernel
def chance_of_banking(rule: int, setting: float, state: Floats, pick: int) -> float:
    pot, lead, roll = state[pick, POT], state[pick, LEAD], state[pick, ROLL]
    safe, bonus = state[pick, SAFE_LEFT] > 0, int(state[pick, SEVEN_BONUS])
    if rule == THRESHOLD:
        return 1.0 if pot >= setting else 0.0
    if rule == LEADER:
        return 1.0 if (roll >= 3) & (lead <= setting) & (lead + pot > setting) else 0.0
    if rule == EXPECTED_VALUE:
        return 1.0 if pot >= setting * _expected_pot(int(pot), safe, bonus) else 0.0
    return setting


@kernel
def _expected_pot(pot: int, safe: bool, seven_bonus: int) -> float:
    total = 0
    for first in range(1, 7):
        for second in range(1, 7):
            total += max(rules.pot_after(pot, first, second, safe, seven_bonus), 0)
    return total / 36


@kernel
def _chances(rule: int, setting: float, state: Floats) -> Floats:
    chances = np.empty(len(state))
    for pick in range(len(state)):
        chances[pick] = chance_of_banking(rule, setting, state, pick)
    return chances
