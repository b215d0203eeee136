"""A whole game: its rules, and the optional parts, each with a default that does little."""

from typing import Any

import numpy as np

from botsys.engine.analysis import Analysis
from botsys.engine.lookahead import Lookahead
from botsys.engine.narration import Narration
from botsys.engine.play import random_games
from botsys.engine.practice import Practice
from botsys.engine.presenter import Presenter
from botsys.engine.rules import Rules, teams_of
from botsys.engine.spec import GameSpec
from botsys.support.arrays import Floats, States
from botsys.support.errors import BotsysError


class Game(Narration, Rules, Practice, Analysis):
    """Subclass it, set `features` and `topics`, and define the abstract methods of `Rules`."""

    @property
    def look_ahead(self) -> Lookahead[Any] | None:
        """How bots may try moves out, if the game says what it hides."""
        return None

    @property
    def presenter(self) -> Presenter:
        return Presenter(self)

    def win_shares(self, states: States) -> Floats:
        """As in `Rules`, but if scores take only two values (won, lost), joint winners each get 1.

        They count as a side that won together, so a game's shares can add up to more than 1.
        """
        teams, shares = teams_of(self), super().win_shares(states)
        is_shared = ((shares > 0) & (shares < 1)).any(axis=1) & (shares == 0).any(axis=1)
        if teams.members or not is_shared.any():
            return shares
        if len(marks := self.usual_scores(shares.shape[1])) == 2:
            is_side = is_shared & np.isin(self.scores(states), marks).all(axis=1)
            shares[is_side] = teams.side_shares(shares[is_side] > 0)
        return shares

    def usual_scores(self, players: int) -> Floats:
        """The distinct final scores of random games at a table of this size."""
        known: dict[int, Floats] = vars(self).setdefault("_scores_by_table", {})
        if players not in known:
            final, _ = random_games(self, self.setup(players))
            known[players] = np.unique(self.scores(final))
        return known[players]


def playable(game: GameSpec) -> Game:
    """`game` as a `Game`. Raises if botsys does not have its rules, as for an external engine."""
    if not isinstance(game, Game):
        raise BotsysError(
            f"{game.name} is played by its own engine: serve it, post its episodes, and retrain"
        )
    return game
