"""From the names that a user gives to a table's lineup, and the names that it shows."""

import logging
from collections.abc import Sequence
from dataclasses import asdict
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from botsys.bots.catalog import load_game
from botsys.bots.definitions import plain_name
from botsys.bots.roster import Roster
from botsys.bots.trained import TrainedBot
from botsys.engine.bot import Bot
from botsys.engine.game import Game
from botsys.engine.rules import Setup
from botsys.evaluation.match import Outcome
from botsys.evaluation.wording import numbered
from botsys.library.keywords import AnyGame, Location, path_of
from botsys.models.registry import ModelRegistry, models_at
from botsys.support.errors import BotsysError, NotFoundError

logger = logging.getLogger(__name__)


def roster_of(
    game: AnyGame, models: Location | None, model: Location | None, bots: Location | None
) -> Roster:
    """The game's bots, with those of a bots file. `model` stands in for ~bot's set alone."""
    folder = path_of(models)
    roster = Roster(load_game(game), ModelRegistry(folder) if folder else None, path_of(bots))
    if snapshot := path_of(model):
        roster.sets["bot"] = models_at(snapshot, roster.spec.slug)
    return roster


def bot_from(roster: Roster, spec: str) -> Bot:
    """A named bot or the path of some models, so a server must never pass a client's spec."""
    if _is_path(spec):
        return roster.trained("bot", models_at(Path(spec).expanduser(), roster.spec.slug))
    name = plain_name(spec)
    if name not in roster.definitions and (Path(name) / roster.spec.slug).is_dir():
        raise NotFoundError(f"unknown bot {name!r}; for the folder of that name, write ./{name}")
    return roster.get(spec)


def label(spec: str) -> str:
    return spec if _is_path(spec) else f"~{plain_name(spec)}"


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
    if players == 1:
        return []
    if len(opponents) >= players:
        raise BotsysError(
            f"{len(opponents)} opponents do not fit a table of {players}; "
            f"name fewer or, if the game allows it, give --num-players {len(opponents) + 1}"
        )
    if not opponents:
        raise BotsysError("opponents: name at least one")
    return list(islice(cycle(opponents), players - 1))


def places(names: Sequence[str], outcome: Outcome) -> list[dict[str, Any]]:
    """How each of a match's lineup did, for JSON."""
    return [
        {
            "bot": name,
            "win_rate": float(outcome.win_rates[place]),
            "win_rate_ci95": outcome.interval(place),
            "tie_rate": float(outcome.tie_rates[place]),
            "loss_rate": float(outcome.loss_rates[place]),
            "median_score": outcome.median_score(place),
            "mean_score": float(outcome.mean_scores[place]),
        }
        for place, name in enumerate(names)
    ]


def _is_path(spec: str) -> bool:
    return "/" in spec or "\\" in spec
