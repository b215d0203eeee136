"""What ~shark's trainers add to BANK's features: a reading of the main rival's history.

The rival is read as if it banked at a fixed pot, unless its history rules that out. That pot lies
above the highest that it has passed, and at or below the lowest that it has banked.
"""

from itertools import product

import numpy as np

from botsys.games.bank import features
from botsys.games.bank.features import describe, eased, log_of
from botsys.games.bank.view import HIGHEST_PASSED, LEAD_IN, LOWEST_BANKED, POT, RIVALS_IN
from botsys.support.arrays import Floats, Ints
from botsys.support.compiled import kernel

HABITS = ("has no habit", "will pass", "may bank", "will bank", "has yet to bank")
NO_HABIT, WILL_PASS, MAY_BANK, WILL_BANK, YET_TO_BANK = range(len(HABITS))
REGIONS = tuple(f"{region}, rival {habit}" for region, habit in product(features.REGIONS, HABITS))
TERMS = (
    *features.TERMS,
    "rival has banked",
    "rival's bank",
    "rival's pass",
    "rival is due",
    "pot from its bank",
    "pot from its pass",
    "pot past its bank",
    "lead past its bank",
    "lead and pot past its bank",
    "due if the pot grew",
    "due if the pot doubled",
)
_OWN = len(features.TERMS)
_MEAN_THROW, _UNSEEN_BANK = 7, 60
"""A rival that has never banked is expected to do so this far past the highest pot so far."""


@kernel
def expand(state: Floats) -> tuple[Ints, Floats]:
    regions, terms = np.empty(len(state), np.int64), np.empty((len(state), len(TERMS)))
    for pick in range(len(state)):
        regions[pick] = add_habits(state, terms, pick, describe(state, terms, pick))
    return regions, terms


@kernel
def habit_of(state: Floats, pick: int) -> int:
    pot, passed, banked = state[pick, POT], state[pick, HIGHEST_PASSED], state[pick, LOWEST_BANKED]
    habit = WILL_BANK if (banked > 0) & (banked <= pot) else MAY_BANK
    habit = WILL_PASS if pot <= passed else habit
    return NO_HABIT if (banked > 0) & (banked <= passed) else habit


@kernel
def add_habits(state: Floats, terms: Floats, pick: int, region: int) -> int:
    """Fill in the terms after `describe`'s, and narrow its region down."""
    pot, passed, banked = state[pick, POT], state[pick, HIGHEST_PASSED], state[pick, LOWEST_BANKED]
    habit, lead, seen = habit_of(state, pick), state[pick, LEAD_IN], 1.0 * (banked > 0)
    expected = banked if banked > 0 else max(pot, passed) + _UNSEEN_BANK

    terms[pick, _OWN] = seen
    terms[pick, _OWN + 1] = seen * log_of(banked)
    terms[pick, _OWN + 2] = log_of(passed) * (passed > 0)
    terms[pick, _OWN + 3] = seen * _due(habit, pot, passed, expected)
    terms[pick, _OWN + 4] = seen * log_of(abs(banked - pot))
    terms[pick, _OWN + 5] = log_of(abs(pot - passed))
    terms[pick, _OWN + 6] = 2 * eased(pot - expected, 15)
    terms[pick, _OWN + 7] = 2 * eased(lead - expected, 30)
    terms[pick, _OWN + 8] = 2 * eased(lead + pot - expected, 30)
    # The rival also passed the previous pot, which is not recorded: guess a throw or a doubling.
    terms[pick, _OWN + 9] = _due(habit, pot, max(passed, pot - _MEAN_THROW), expected)
    terms[pick, _OWN + 10] = (int(pot) % 2 == 0) * _due(habit, pot, max(passed, pot / 2), expected)

    habit = YET_TO_BANK if (habit == MAY_BANK) & (banked == 0) else habit
    # With every rival out, what this pot would have done to them no longer matters.
    is_alone = state[pick, RIVALS_IN] == 0
    habit = MAY_BANK if is_alone & (habit != NO_HABIT) & (banked > 0) else habit
    return region * len(HABITS) + habit


@kernel
def _due(habit: int, pot: float, passed: float, banked: float) -> float:
    """Twice the chance that the rival banks now, if its threshold is uniform in passed..banked."""
    return 2 * (pot - passed) / (banked - passed) if habit == MAY_BANK else 0.0
