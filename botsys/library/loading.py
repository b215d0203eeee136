"""Load a bot, to play inside another program."""

from botsys.bots.catalog import DEFAULT_GAME
from botsys.bots.decider import Decider
from botsys.library.keywords import AnyGame, Location, public
from botsys.library.lineup import roster_of


@public
def load_bot(
    name: str = "bot",
    game: AnyGame = DEFAULT_GAME,
    models: Location | None = None,
    *,
    model: Location | None = None,
    bots: Location | None = None,
) -> Decider:
    """A named bot of this game, playing from this folder of models or else the shipped ones."""
    return Decider(roster_of(game, models, model, bots), name)
