"""How Pig's trainer expands a state vector: a region by both scores, and linear terms.

The mover's score includes the turn total. Near the goal it pays to roll on past a total
at which it paid to hold, and no single linear model can say that.
"""

from itertools import product

import numpy as np

from botsys.games.pig.rules import GOAL
from botsys.support.arrays import Floats, Ints
from botsys.support.compiled import kernel

_BAND = 20
_BANDS = GOAL // _BAND
REGIONS = tuple(
    f"holding gives {score}+, rival has {rival}+"
    for score, rival in product(range(0, GOAL, _BAND), repeat=2)
)
TERMS = ("bias", "turn total", "held score in its band", "rival's score in its band")


@kernel
def expand(state: Floats) -> tuple[Ints, Floats]:
    regions, terms = np.empty(len(state), np.int64), np.empty((len(state), len(TERMS)))
    for pick in range(len(state)):
        total = state[pick, 2]
        score, rival = (state[pick, 0] + total) / _BAND, state[pick, 1] / _BAND
        regions[pick] = int(score) * _BANDS + int(rival)
        terms[pick, 0] = 1
        terms[pick, 1] = total / 8 - 2
        terms[pick, 2] = 2 * (score - int(score)) - 1
        terms[pick, 3] = 2 * (rival - int(rival)) - 1
    return regions, terms
