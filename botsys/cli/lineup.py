"""Turn the bots named on a command line into a table's lineup, and the names that it shows."""

import logging
from collections.abc import Sequence
from dataclasses import asdict
from itertools import cycle, islice
from typing import Any

from botsys.bots.definitions import plain_name
from botsys.bots.roster import Roster
from botsys.bots.trained import TrainedBot
from botsys.cli.options import bot_from, is_path
from botsys.engine.bot import Bot
from botsys.engine.game import Game
from botsys.engine.rules import Setup
from botsys.evaluation.wording import numbered
from botsys.support.errors import BotsysError

logger = logging.getLogger(__name__)


def label(spec: str) -> str:
    return spec if is_path(spec) else f"~{plain_name(spec)}"


def named_bots(roster: Roster, specs: Sequence[str], players: int) -> dict[str, Bot]:
    """A bot for each spec, under a name of its own. Each distinct one is loaded once."""
    labels = [label(spec) for spec in specs]
    bots = {name: bot_from(roster, name) for name in dict.fromkeys(labels)}
    for name, bot in bots.items():
        if isinstance(bot, TrainedBot) and (only := bot.models.only_players) not in (None, players):
            logger.warning("%s was trained for tables of %s only, not %s", name, only, players)
    return {shown: bots[name] for shown, name in zip(numbered(labels), labels, strict=True)}


def match_fields(game: Game, setup: Setup, seed: int) -> dict[str, Any]:
    """What it takes to play a match again, for JSON."""
    return {"game": game.name, **asdict(setup), "seed": seed}


def other_seats(opponents: Sequence[str], players: int) -> list[str]:
    """The opponents in turn, until every seat but one is taken."""
    if len(opponents) >= players:
        raise BotsysError(
            f"{len(opponents)} opponents do not fit a table of {players}; "
            f"name fewer or, if the game allows it, give --num-players {len(opponents) + 1}"
        )
    return list(islice(cycle(opponents), players - 1))
