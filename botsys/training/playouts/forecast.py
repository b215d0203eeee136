"""Cut playouts short: stop at the game's next pause, and forecast the payoff from there.

The rest of the game is most of a playout's cost and most of its noise. The forecast is fitted on
one match's own games, so it knows those opponents, and is thrown away with the match.

A pause's label is the forecast at the next one, which is far less noisy than the payoff. That is
least-squares temporal difference (Bradtke and Barto, 1996), with Newton's method for the logistic.
"""

import numpy as np

from botsys.engine.practice import Pauses
from botsys.learning.threads import one_thread
from botsys.support.arrays import Bools, Floats, Ints, States

MOST_ROWS = 16_000
NEWTON_STEPS, PENALTY = 5, 0.03


class Forecast:
    def __init__(
        self, pauses: Pauses, states: States, games: Ints, own: Bools, payoffs: Floats
    ) -> None:
        """Fit on `states`, in order of play, where `games` gives each state's game.

        `own` marks the learner's seats. It and `payoffs` are (games, seats).
        """
        self.pauses = pauses
        rows, seats = np.nonzero(own[games] & pauses.reached(states)[:, None])
        episodes = seats * len(own) + games[rows]
        order = np.argsort(episodes, kind="stable")[-MOST_ROWS:]
        rows, seats, is_last = rows[order], seats[order], np.diff(episodes[order], append=-1) != 0
        outlooks, ends = pauses.outlook(states, rows, seats), payoffs[games[rows], seats]
        ridge = PENALTY * np.eye(outlooks.shape[1])
        self._weights = np.zeros(len(ridge))
        with one_thread():
            for _ in range(NEWTON_STEPS):
                values = self._values(outlooks)
                errors = np.where(is_last, ends, np.roll(values, -1)) - values
                slopes = outlooks * (values * (1 - values))[:, None]
                slopes[:-1] -= slopes[1:] * ~is_last[:-1, None]
                pull = errors @ outlooks - ridge @ self._weights
                self._weights += np.linalg.solve(outlooks.T @ slopes + ridge, pull)

    def payoffs(self, states: States, rows: Ints, seats: Ints) -> Floats:
        return self._values(self.pauses.outlook(states, rows, seats))

    def _values(self, outlooks: Floats) -> Floats:
        values: Floats = (1 + np.tanh(np.einsum("ij,j", outlooks, self._weights) / 2)) / 2
        return values
