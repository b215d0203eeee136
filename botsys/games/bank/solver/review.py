"""What each call is worth, for reviewing a finished game."""

import numpy as np

from botsys.engine.deadline import give_way
from botsys.games.bank.solver.induction import stages
from botsys.games.bank.solver.perfect import by_round, read
from botsys.games.bank.solver.solution import wins_after
from botsys.games.bank.solver.sweeps import BANK, ROLL
from botsys.games.bank.view import SAFE_LEFT
from botsys.support.arrays import Floats


def call_values(state_vectors: Floats) -> Floats:
    """(n, 2): the deciding seat's win chance after rolling and after banking.

    The rival's call on this roll is perfect, and so is all later play. Each distinct number of
    rounds left takes a fraction of a second, so ask for a whole game at once.
    """
    values = np.zeros((len(state_vectors), 2))
    for rules, rounds_left, rows in by_round(state_vectors):
        give_way()
        safe_left = state_vectors[rows, SAFE_LEFT]
        each_stage = stages(rules, wins_after(rules, rounds_left), every_pot=True)
        for left, stage in zip(range(int(safe_left.max()) + 1), each_stage, strict=False):
            here = rows[safe_left == left]
            for call in ROLL, BANK:
                values[here, call] = read(
                    stage.alone[call], stage.together[call], state_vectors[here]
                )
    return values.clip(0, 1)
