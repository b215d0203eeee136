"""BANK pauses between rounds, where the scores and the rounds left say who is likely to win."""

import numpy as np

from botsys.engine.practice import Pauses
from botsys.games.bank.rules import ROLL, ROUND, ROUNDS, SCORE, TABLE
from botsys.support.arrays import Bools, Floats, Ints
from botsys.support.compiled import kernel

_SIGNALS, _STAGES = 6, 3


@kernel
def _between_rounds(states: Ints) -> Bools:
    paused = np.empty(len(states), np.bool_)
    for game in range(len(states)):
        playing = states[game, TABLE, ROUND] <= states[game, TABLE, ROUNDS]
        paused[game] = playing & (states[game, TABLE, ROLL] == 0)
    return paused


@kernel
def _outlook(states: Ints, rows: Ints, seats: Ints) -> Floats:
    rivals = states.shape[1] - 2
    features = np.empty((len(rows), _SIGNALS * _STAGES))
    for pick in range(len(rows)):
        game, seat = rows[pick], seats[pick]
        lead, above, close = np.inf, 0.0, 0.0
        for other in range(rivals):
            gap = float(states[game, seat, SCORE] - states[game, other + (other >= seat), SCORE])
            lead = min(lead, gap)
            above += (1 - np.sign(gap)) / 2
            close += gap / (abs(gap) + 150) / rivals
        # A lead of one point is worth a jump, since the leader can match a rival's bank.
        side, size = np.sign(lead), np.log1p(abs(lead) / 150)
        signals = (1.0, side, side * size, size, close, 2 / (1 + above))
        lateness = 1 / (states[game, TABLE, ROUNDS] - states[game, TABLE, ROUND] + 1)
        for index, signal in enumerate(signals):
            features[pick, index] = signal
            features[pick, index + _SIGNALS] = signal * 2 * lateness
            features[pick, index + 2 * _SIGNALS] = signal * 2 * np.sqrt(lateness)
    return features


BETWEEN_ROUNDS = Pauses(_between_rounds, _outlook)
