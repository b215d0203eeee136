"""A summary of a long information-state tensor, most of which is a one-hot history of the game.

Hearts has 52 flags for each card that may be played in each place of each trick, and a model would
have to learn every place anew. Folding those blocks onto each other shows what has been played.
"""

import numpy as np

from botsys.support.arrays import Floats

LONGEST_UNFOLDED = 2048
COMMON, MOST_KEPT = 0.04, 512
"""A cell that is non-zero in at least COMMON of the views is kept unfolded, up to MOST_KEPT."""
PERIODS, CLEAR_PERIOD = range(16, 129), 0.6
LATEST = 4


class FoldedHistory:
    """The common cells; the others summed modulo a period; and the last few of those that are set.

    Histories are written from front to back, so the last ones are the latest moves.
    """

    def __init__(self, tensors: Floats) -> None:
        """`tensors` are (views, cells), from random play."""
        shares, size = np.mean(tensors != 0, axis=0), tensors.shape[1]
        self._is_rare = shares < max(COMMON, np.sort(shares)[-MOST_KEPT])
        self._kept = np.flatnonzero(~self._is_rare)
        views, cells = np.nonzero((tensors != 0) & self._is_rare)

        def crowding(period: int) -> float:
            """How many set cells collide modulo `period`, scaled to make periods comparable."""
            counts = np.bincount(views * period + cells % period)
            return float(counts @ (counts - 1)) * period

        crowdings = [*map(crowding, PERIODS)]
        self.is_periodic = bool(min(crowdings) < CLEAR_PERIOD * np.median(crowdings))
        """Whether one period has clearly fewer collisions. If not, folding would only blur."""
        self._period = period = PERIODS[np.argmin(crowdings)]
        self._blocks = -(-size // period)
        self.features = (
            *(f"tensor[{cell}]" for cell in self._kept),
            *(f"history sum[{place}]" for place in range(period)),
            *(f"history[-{n + 1}] at {place}" for n in range(LATEST) for place in range(period)),
            *(f"history[-1] in block {block}" for block in range(self._blocks)),
        )

    def summarise(self, tensors: Floats) -> Floats:
        count, period = len(tensors), self._period
        views, cells = np.nonzero((tensors != 0) & self._is_rare)
        sums, latest = np.zeros((count, period)), np.zeros((count, LATEST, period))
        np.add.at(sums, (views, cells % period), tensors[views, cells])
        ages = np.searchsorted(views, views, "right") - 1 - np.arange(len(views))
        recent, blocks = ages < LATEST, np.zeros((count, self._blocks))
        latest[views[recent], ages[recent], cells[recent] % period] = 1
        blocks[views[ages == 0], cells[ages == 0] // period] = 1
        return np.hstack([tensors[:, self._kept], sums, latest.reshape(count, -1), blocks])
