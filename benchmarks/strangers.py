"""Sixteen rule-based ways to play BANK that are in no training pool."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from botsys.decisions.picks import Picks
from botsys.engine.bot import Bot, yes_no
from botsys.games.bank import view
from botsys.support.arrays import Floats


class Seen:
    def __init__(self, state: Floats) -> None:
        self.pot, self.roll = state[:, view.POT], state[:, view.ROLL]
        self.lead, self.left = state[:, view.LEAD], state[:, view.ROUNDS_LEFT]
        self.rivals_in, self.above = state[:, view.RIVALS_IN], state[:, view.RIVALS_ABOVE]
        self.banked = 1 - self.rivals_in / (state[:, view.PLAYERS] - 1)
        self.takes_lead = self.lead + self.pot > 0


@dataclass
class Stranger(Bot):
    chance: Callable[[Seen], Any]
    """Of banking, once the next roll is risky."""

    def probabilities(self, picks: Picks) -> Floats:
        return yes_no(self.chance(Seen(picks.state)) * (picks.state[:, view.SAFE_LEFT] == 0))


STRANGERS = {
    "banks at once": Stranger(lambda s: s.roll > 0),
    "fifth roll": Stranger(lambda s: s.roll >= 5),
    "eighth roll": Stranger(lambda s: s.roll >= 8),
    "twelfth roll": Stranger(lambda s: s.roll >= 12),
    "follows the first": Stranger(lambda s: (s.banked > 0) | (s.pot >= 500)),
    "follows the half": Stranger(lambda s: (s.banked >= 0.5) | (s.pot >= 800)),
    "last one out": Stranger(lambda s: (s.rivals_in == 0) | (s.pot >= 2000)),
    "tempted by the pot": Stranger(lambda s: np.minimum(s.pot / 1000, 1)),
    "ever greedier": Stranger(lambda s: s.pot >= 100 + 600 / s.left),
    "ever meeker": Stranger(lambda s: s.pot >= 60 * s.left),
    "catches up in instalments": Stranger(lambda s: s.pot >= 100 - 2 * s.lead / s.left),
    "250, then for the lead": Stranger(lambda s: np.where(s.left > 2, s.pot >= 250, s.takes_lead)),
    "1,000, then for the lead": Stranger(
        lambda s: np.where(s.left > 3, s.pot >= 1000, s.takes_lead)
    ),
    "leads with 200 or more": Stranger(lambda s: s.takes_lead & (s.pot >= 200)),
    "stays in the top two": Stranger(lambda s: (s.above <= 1) & (s.pot >= 120)),
    "400 or ten rolls": Stranger(lambda s: (s.pot >= 400) | (s.roll >= 10)),
}
