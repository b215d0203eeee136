"""Load a bot, to play inside another program."""

from collections.abc import Mapping
from typing import Any

from botsys.bots.catalog import DEFAULT_GAME, load_game
from botsys.bots.decider import Decider
from botsys.library.keywords import AnyGame, Location, public
from botsys.library.lineup import roster_of, tell_models
from botsys.models.registry import SHIPPED


@public
def load_bot(
    name: str = "bot",
    game: AnyGame = DEFAULT_GAME,
    models: Location | None = None,
    *,
    model: Location | None = None,
    bots: Location | None = None,
    rule: Mapping[str, Any] | None = None,
) -> Decider:
    """A named bot of this game. By default it plays from ./models, or else the shipped models."""
    bot = Decider(roster := roster_of(load_game(game, rule), models, model, bots), name)
    # ./models was chosen by default, so say so.
    if not (models or model) and roster.registry.root != SHIPPED:
        tell_models(roster)
    return bot
