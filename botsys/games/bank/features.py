"""How BANK's trainers expand a state vector: a region, and terms that are weighed within it.

Good play jumps where banking starts or stops taking the lead. Regions put the jumps between
them, so that a few smooth terms are enough inside each.
"""

from itertools import product

import numpy as np

from botsys.games.bank.view import (
    LEAD,
    LEAD_IN,
    PLAYERS,
    POT,
    RIVALS_ABOVE,
    RIVALS_IN,
    RIVALS_TIED,
    ROUNDS_LEFT,
)
from botsys.support.arrays import Floats, Ints
from botsys.support.compiled import kernel

_STAGES = ("last round", "two rounds left", "3-5 rounds left", "6+ rounds left")
SITUATIONS = (
    *product(("heads-up", "3-5 players", "3-5 players with rivals tied"), _STAGES),
    *product(("6+ players",), ("last round", "more rounds to come")),
)
STANDINGS = (
    "banking stays behind",
    "banking leads unless a rival banks too",
    "banking leads for sure",
    "level",  # with the best rival still in
    "ahead but catchable",
    "out of reach",
)
REGIONS = tuple(", ".join((*where, how)) for where, how in product(SITUATIONS, STANDINGS))
TERMS: tuple[str, ...] = (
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
def log_of(points: float) -> float:
    return float(_LOGS[int(min(points, _LARGEST))])


@kernel
def eased(points: float, half: float) -> float:
    """From -1 to 1, and halfway there at `half` points."""
    return points / (abs(points) + half)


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
    above, left = state[pick, RIVALS_ABOVE], state[pick, ROUNDS_LEFT]
    if rivals_in == 0 and left == 1:
        # Only the best score is left to beat, and large tables get here too rarely to learn that.
        players, above = 2, min(above, 1)
    # The gap to the best rival after banking or, from ahead, after that rival's banking.
    gap = abs(points - abs(ahead))
    # Far past what training sees only proportions matter, and curves must not run wild.
    zoom = _LARGEST / max(points, abs(ahead), _LARGEST)
    pot, lead = _LOGS[int(points * zoom)], _LOGS[int(abs(ahead) * zoom)]
    lateness = 1 / left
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
    stage = int(left > 1) + (int(left > 2) + int(left > 5)) * int(players <= 5)
    # Rivals who stay tied all play alike, which calls for other play than a varied table does.
    table = 3 if players > 5 else int(players > 2) * (1 + int(state[pick, RIVALS_TIED] > 0))
    return (table * len(_STAGES) + stage) * len(STANDINGS) + int(standing)


def damping(region: str) -> float:
    """A region's `Trainer.damping`: high where play is mixed, as heads-up or in a close race."""
    table, _, standing = region.split(", ")
    is_contested = standing in ("banking leads unless a rival banks too", "ahead but catchable")
    return 1 if table == "heads-up" else 0.5 if table == "3-5 players" and is_contested else 0.06
