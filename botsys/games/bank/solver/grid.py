"""The pots and margins that the solver visits, and where the dice lead from each.

A table is (pots, margins). A player's margin is their lead once everyone still in has banked:
the lead while both are in, and the lead plus the pot for a player who is in alone. Games are won
and lost at a margin of 0, and there the grid is exact whatever the pot.
"""

from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from botsys.games.bank import rules
from botsys.support.arrays import Floats

Places = NDArray[np.float32]
"""Fractional indices into the grid. A point between two others is a mix of them."""


def _octaves(first: int, last: int, points: int) -> Floats:
    """Points from 2**first up to 2**last, such that a doubled point is mostly a point too."""
    return np.outer(2.0 ** np.arange(first, last), 1 + np.arange(points) / points).ravel()


POTS = np.concatenate(
    [
        np.arange(256),
        _octaves(8, 12, 32),
        _octaves(12, 17, 8),
        _octaves(17, 50, 1),
        [rules.MAX_POINTS],
    ]
)
MARGINS = np.concatenate([-POTS[:0:-1], POTS])
LEVEL = len(POTS) - 1
"""The index of a margin of 0."""


def place(points: Floats, axis: Floats) -> Places:
    return np.interp(points, axis, np.arange(len(axis))).astype(np.float32)


class Throws(NamedTuple):
    """What one throw does to each pot of the grid."""

    bust: float
    """The chance that it ends the round."""
    chances: Floats
    """(outcomes,): the chance of each outcome that does not end the round."""
    pots: Places
    """(pots, outcomes): the pot after it."""
    margins: Places
    """(pots, margins, outcomes): the margin after it, of a player who is in alone."""


@lru_cache(maxsize=3)
def throws(safe: bool, seven_bonus: int = 0) -> Throws:
    dice = list(product(range(1, 7), range(1, 7)))
    pots = [[rules.pot_after(int(pot), *pair, safe, seven_bonus) for pair in dice] for pot in POTS]
    after, counts = np.unique(np.array(pots, np.float64), axis=1, return_counts=True)
    chances, goes_on = counts / len(dice), after[0] >= 0
    after = after[:, goes_on]
    margins = np.array(
        [place(gains[:, None] + MARGINS, MARGINS).T for gains in after - POTS[:, None]], order="C"
    )
    return Throws(float(chances[~goes_on].sum()), chances[goes_on], place(after, POTS), margins)
