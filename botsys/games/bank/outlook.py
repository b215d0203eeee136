"""BANK pauses between rounds, where the scores and the rounds left say who is likely to win."""

from functools import partial

import numpy as np

from botsys.engine.practice import Pauses
from botsys.games.bank.features import eased
from botsys.games.bank.rules import ROLL, ROUND, ROUNDS, SCORE, TABLE
from botsys.games.bank.sprint import sprint
from botsys.support.arrays import Bools, Floats, Ints
from botsys.support.compiled import kernel

_SIGNALS, _HEADS_UP, _STAGES = 19, 6, 3
"""There are _SIGNALS signals, of which heads-up uses the first _HEADS_UP. Each appears _STAGES
times: alone, and multiplied by each of two measures of how late in the game it is."""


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
    used = _SIGNALS if rivals > 1 else _HEADS_UP
    features = np.empty((len(rows), _STAGES * used))
    for pick in range(len(rows)):
        game, seat = rows[pick], seats[pick]
        lead, second, above, close, ties = np.inf, np.inf, 0.0, 0.0, 0.0
        for other in range(rivals):
            gap = float(states[game, seat, SCORE] - states[game, other + (other >= seat), SCORE])
            lead, second = min(lead, gap), min(second, max(lead, gap))
            above += (1 - np.sign(gap)) / 2
            close += eased(gap, 150) / rivals
            ties += (gap == 0) / rivals
        # A lead of one point is worth a jump, since the leader can match a rival's bank.
        side, size = np.sign(lead), np.log1p(abs(lead) / 150)
        # Rivals who are neck and neck watch each other, which leaves an opening.
        apart = eased(second - lead, 60) if rivals > 1 else 0.0
        tied = 1.0 * (second == lead) * (lead < 0)
        near, level = eased(lead, 60), 1.0 * (lead == 0)
        signals = (
            *(1.0, side, side * size, size, near, abs(near)),
            *(close, 2 / (1 + above), eased(second, 150), eased(lead, 400)),
            *(level, level * close, ties, 1.0 * (ties > 0.99)),
            *(apart, apart * side, apart * side * size, tied, tied * size),
        )
        lateness = 1 / (states[game, TABLE, ROUNDS] - states[game, TABLE, ROUND] + 1)
        for index in range(used):
            features[pick, index] = signals[index]
            features[pick, index + used] = signals[index] * 2 * lateness
            features[pick, index + 2 * used] = signals[index] * 2 * np.sqrt(lateness)
    return features


BETWEEN_ROUNDS = Pauses(_between_rounds, _outlook, partial(sprint, one_round=True))
