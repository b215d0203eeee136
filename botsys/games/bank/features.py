"""How BANK's trainers expand a state vector: a region, and terms that are weighed within it.

Good play jumps where banking starts or stops taking the lead. Regions put the jumps between
them, so that a few smooth terms are enough inside each.
"""

from itertools import product

import numpy as np

from botsys.games.bank.view import (
    HIGHEST_PASSED,
    LEAD,
    LEAD_IN,
    LOWEST_BANKED,
    PLAYERS,
    POT,
    RIVALS_ABOVE,
    RIVALS_IN,
    ROUNDS_LEFT,
)
from botsys.support.arrays import Floats, Ints
from botsys.support.compiled import kernel

_TABLES = ("heads-up", "3-5 players", "6+ players")
_STAGES = ("last round", "more rounds to come")
_STANDINGS = (
    "banking stays behind",
    "banking leads unless a rival banks too",
    "banking leads for sure",
    "level",  # with the best rival still in
    "ahead but catchable",
    "out of reach",
)
REGIONS = tuple(", ".join(parts) for parts in product(_TABLES, _STAGES, _STANDINGS))
TERMS = (
    "bias",
    "pot",
    "pot²",
    "lead",
    "lead²",
    "pot × lead",
    "gap after a bank",
    "narrow gap",
    "narrow lead",
    "lateness",
    "lateness²",
    "lateness × pot",
    "lateness × lead",
    "table size",
    "table size × pot",
    "rivals in",
    "rivals in × pot",
    "rivals above",
)

_LARGEST = 4096
# Points are weighed by their logarithm, centred on a typical pot. A table is faster than `log`.
_LOGS = np.log((np.arange(_LARGEST + 1) + 4) / 128)


@kernel
def expand(state: Floats) -> tuple[Ints, Floats]:
    regions, terms = np.empty(len(state), np.int64), np.empty((len(state), len(TERMS)))
    for pick in range(len(state)):
        regions[pick] = describe(state, terms, pick)
    return regions, terms


@kernel
def describe(state: Floats, terms: Floats, pick: int) -> int:
    """Fill in one state's terms, and return its region."""
    points, ahead, ahead_of_in = state[pick, POT], state[pick, LEAD], state[pick, LEAD_IN]
    players, rivals_in = state[pick, PLAYERS], state[pick, RIVALS_IN]
    above = state[pick, RIVALS_ABOVE]
    if rivals_in == 0 and state[pick, ROUNDS_LEFT] == 1:
        # Only the best score is left to beat, and large tables get here too rarely to learn that.
        players, above = 2, min(above, 1)
    # The gap to the best rival after banking or, from ahead, after that rival's banking.
    gap = abs(points - abs(ahead))
    # Far past what training sees only proportions matter, and curves must not run wild.
    zoom = _LARGEST / max(points, abs(ahead), _LARGEST)
    pot, lead = _LOGS[int(points * zoom)], _LOGS[int(abs(ahead) * zoom)]
    lateness = 1 / state[pick, ROUNDS_LEFT]
    crowd = _LOGS[int(4 * players) - 4] - _LOGS[4]

    terms[pick, 0] = 1
    terms[pick, 1] = pot
    terms[pick, 2] = pot * pot
    terms[pick, 3] = lead
    terms[pick, 4] = lead * lead / 2
    terms[pick, 5] = pot * lead
    terms[pick, 6] = _LOGS[int(gap * zoom)]
    terms[pick, 7] = 2 * max(1 - gap / 16, 0)
    terms[pick, 8] = 2 * max(1 - abs(ahead) / 16, 0)
    terms[pick, 9] = 4 * lateness - 1
    terms[pick, 10] = (4 * lateness - 1) ** 2
    terms[pick, 11] = (4 * lateness - 1) * pot
    terms[pick, 12] = (4 * lateness - 1) * lead
    terms[pick, 13] = crowd
    terms[pick, 14] = crowd * pot
    terms[pick, 15] = 2 * max(rivals_in - 1, 0) / (players - 1)
    terms[pick, 16] = terms[pick, 15] * pot
    terms[pick, 17] = _LOGS[4 * int(above)] - _LOGS[0]

    standing = 4 + ((rivals_in == 0) | (ahead_of_in > points))
    standing = 2 if ahead <= 0 else standing
    standing = 3 if (ahead_of_in == 0) & (rivals_in > 0) else standing
    standing = 1 if (ahead_of_in < 0) & (rivals_in > 0) else standing
    standing = 0 if ahead + points <= 0 else standing
    table = int(players > 2) + int(players > 5)
    return (table * len(_STAGES) + int(lateness < 1)) * len(_STANDINGS) + int(standing)


_HABITS = ("has no habit", "will pass", "may bank", "will bank")
HABIT_REGIONS = tuple(f"{region}, rival {habit}" for region, habit in product(REGIONS, _HABITS))
HABIT_TERMS = (*TERMS, "rival has banked", "rival's bank", "rival's pass", "rival is due")


@kernel
def expand_with_habits(state: Floats) -> tuple[Ints, Floats]:
    """Read the main rival as if it banked at a fixed pot, unless its history rules that out."""
    regions, terms = np.empty(len(state), np.int64), np.empty((len(state), len(HABIT_TERMS)))
    for pick in range(len(state)):
        pot = state[pick, POT]
        passed, banked = state[pick, HIGHEST_PASSED], state[pick, LOWEST_BANKED]
        habit = 0 if 0 < banked <= passed else 1 if pot <= passed else 3 if 0 < banked <= pot else 2
        regions[pick] = describe(state, terms, pick) * len(_HABITS) + habit
        terms[pick, len(TERMS)] = banked > 0
        terms[pick, len(TERMS) + 1] = _LOGS[int(min(banked, _LARGEST))] if banked > 0 else 0
        terms[pick, len(TERMS) + 2] = _LOGS[int(min(passed, _LARGEST))] if passed > 0 else 0
        between = (habit == 2) & (banked > 0)
        terms[pick, len(TERMS) + 3] = 2 * (pot - passed) / (banked - passed) if between else 0
    return regions, terms
