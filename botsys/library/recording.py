"""Record the games that people play in your own program."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from botsys.adapters.plain.game import PlainGame
from botsys.bots.catalog import load_game
from botsys.library.keywords import AnyGame, Location, public
from botsys.support.arrays import States
from botsys.support.errors import BotsysError
from botsys.training.people import PeoplesGames


class Recording:
    """Adds games of a PlainGame to the logs in the folder `data`, one after another."""

    @public
    def __init__(
        self, game: AnyGame, data: Location, *, rule: Mapping[str, Any] | None = None
    ) -> None:
        if not isinstance(loaded := load_game(game, rule), PlainGame):
            raise BotsysError(f"{loaded.name} is no PlainGame; use `botsys play --record`")
        self._game, self._games = loaded, PeoplesGames(loaded, Path(data).expanduser())

    @public
    def move(self, state: Any, action: Any, *, num_players: int | None = None) -> None:
        """Note the action that is about to be applied to this state."""
        game = self._game
        if (asked := game.decision(state)) is None:
            raise BotsysError("the game is over in this state; give it to `end`")
        chosen, first = asked[1].choices_for(action), np.zeros(1, np.int64)

        def pick(states: States, seat: int) -> int:
            choice = chosen[len(states[0].chosen)]
            self._games.keep(game.picks(states, states[0].topic, first, first + seat), choice, seat)
            return choice

        game.action_for(state, pick, num_players)

    @public
    def end(self, state: Any, *, num_players: int | None = None) -> int:
        """Log the moves since the last `end` with this final state's result.

        Returns the number of steps logged. A move of several picks makes several steps.
        """
        game = self._game
        if game.decision(state) is not None:
            raise BotsysError("the game is not over in this state")
        return self._games.store(game.batch_of(state, num_players))
