"""Pig solved by value iteration, one pair of scores at a time (Neller and Presser, 2004)."""

import numpy as np

from botsys.games.pig.rules import GOAL, SIDES, total_after
from botsys.support.arrays import Floats
from botsys.support.compiled import kernel

_SETTLED = 1e-10


@kernel
def _turn(
    wins: Floats, holds: Floats, rival_wins: Floats, score: int, rival: int, best: bool
) -> None:
    """Update one turn's win chances, and if `best` its holds, from the largest total down."""
    busted = 1 - rival_wins[rival, score, 0]
    for total in range(GOAL - score - 1, -1, -1):
        roll = 0.0
        for face in range(1, SIDES + 1):
            after = total_after(total, face)
            roll += 1 if score + after >= GOAL else wins[score, rival, after] if after else busted
        roll /= SIDES
        hold = 1 - rival_wins[rival, score + total, 0]
        if best:
            holds[score, rival, total] = hold > roll
        chance = holds[score, rival, total] if total else 0
        wins[score, rival, total] = chance * hold + (1 - chance) * roll


@kernel
def solve(habit: Floats | None) -> tuple[Floats, Floats]:
    """Best play against a rival who holds with chance `habit`, or else plays perfectly too.

    Returns the win chance of whoever is to move and their chance of holding. Both are (2, score,
    other's score, turn total): first for the best player, then for the rival.
    """
    wins, holds = np.zeros((2, GOAL, GOAL, GOAL)), np.zeros((2, GOAL, GOAL, GOAL))
    if habit is not None:
        holds[1] = habit
    for score in range(GOAL - 1, -1, -1):
        for rival in range(GOAL - 1, -1, -1):
            # Scores never fall, so only these two turns, which busts link, depend on each other.
            guess = -1.0
            while abs(wins[0, score, rival, 0] - guess) > _SETTLED:
                guess = wins[0, score, rival, 0]
                _turn(wins[1], holds[1], wins[0], rival, score, habit is None)
                _turn(wins[0], holds[0], wins[1], score, rival, True)
    return wins, holds
