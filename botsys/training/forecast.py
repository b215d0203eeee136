"""Cut playouts short: stop at the game's next pause, and forecast the payoff from there.

The rest of the game is most of a playout's cost and most of its noise. The forecast is fitted on
one match's own games, so it knows those opponents, and is thrown away with the match.
"""

import numpy as np

from botsys.engine.play import Transition
from botsys.engine.practice import Pauses
from botsys.learning.threads import one_thread
from botsys.support.arrays import Bools, Floats, Ints, States

MOST_ROWS = 20_000


class Forecast:
    def __init__(self, pauses: Pauses, own_seats: Bools) -> None:
        """`own_seats` is (games, seats): where the learner sits."""
        self.pauses, self._own_seats = pauses, own_seats
        self._states: list[States] = []
        self._games: list[Ints] = []

    def follow(self, move: Transition) -> None:
        paused = np.flatnonzero(self.pauses.reached(move.states))
        self._states.append(move.states[paused])
        self._games.append(move.games[paused])

    def fit(self, payoffs: Floats, rng: np.random.Generator) -> None:
        """Learn from the pauses that `follow` saw, now that their games' payoffs are known."""
        # Imported here, so that the workers of games without pauses stay free of scikit-learn.
        from botsys.learning.regressions import regression

        games = np.concatenate(self._games)
        rows, seats = np.nonzero(self._own_seats[games])
        kept = np.sort(rng.permutation(len(rows))[:MOST_ROWS])
        rows, seats = rows[kept], seats[kept]
        outlooks = self.pauses.outlook(np.concatenate(self._states), rows, seats)
        with one_thread():
            fitted = regression(outlooks, payoffs[games[rows], seats], np.ones(len(rows)), C=1)
        self._weights = fitted.coef_[0]

    def payoffs(self, states: States, rows: Ints, seats: Ints) -> Floats:
        log_odds = np.einsum("ij,j", self.pauses.outlook(states, rows, seats), self._weights)
        chances: Floats = 1 / (1 + np.exp(-log_odds))
        return chances
