"""A whole game: its rules, and the optional parts, each with a default that does little."""

from typing import Any

from botsys.engine.analysis import Analysis
from botsys.engine.lookahead import Lookahead
from botsys.engine.narration import Narration
from botsys.engine.practice import Practice
from botsys.engine.rules import Rules
from botsys.engine.spec import GameSpec
from botsys.support.errors import BotsysError


class Game(Narration, Rules, Practice, Analysis):
    """Subclass it, set `features` and `topics`, and define the abstract methods of `Rules`."""

    @property
    def look_ahead(self) -> Lookahead[Any] | None:
        """How bots may try moves out, if the game says what it hides."""
        return None


def playable(game: GameSpec) -> Game:
    """The game itself, unless its rules are another engine's."""
    if not isinstance(game, Game):
        raise BotsysError(
            f"{game.name} is played by its own engine: serve it, post its episodes, and retrain"
        )
    return game
