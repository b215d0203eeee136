"""Turn the bot names and paths ("specs") that a user gives into a lineup with display names."""

import logging
import os
from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path

import numpy as np

from botsys.bots.catalog import load_game
from botsys.bots.definitions import plain_name
from botsys.bots.roster import Roster
from botsys.bots.trained import TrainedBot
from botsys.engine.bot import Bot
from botsys.engine.game import Game
from botsys.engine.rules import Setup, teams_of
from botsys.engine.spec import GameSpec
from botsys.evaluation.seating import places_at, places_of_seats
from botsys.evaluation.wording import numbered, stalls_in_words
from botsys.library.keywords import AnyGame, Location, path_of
from botsys.library.progress import messages
from botsys.models.registry import SHIPPED, ModelRegistry, models_at
from botsys.models.zipped import source_of
from botsys.support.errors import BotsysError, NotFoundError
from botsys.training.folders import USUAL_MODELS

logger = logging.getLogger(__name__)


def roster_of(
    game: AnyGame,
    models: Location | None,
    model: Location | None,
    bots: Location | None,
    specs: Sequence[str] = (),
) -> Roster:
    """The game's bots, with those of a bots file. `model` replaces the models of ~bot only."""
    loaded = load_game(game)
    roster = Roster(loaded, registry_of(loaded, models, specs), path_of(bots))
    if snapshot := path_of(model):
        roster.sets["bot"] = models_at(snapshot, roster.spec.slug)
    return roster


def registry_of(
    game: GameSpec, models: Location | None, specs: Sequence[str] = ()
) -> ModelRegistry:
    """By default, the folder that `train` writes to if it has this game, else the shipped models.

    If one of `specs` is a path into that folder, named bots play from the shipped models: so
    `./models` against `bot` compares the trained bot with the shipped one.
    """
    if folder := path_of(models):
        is_shipped = os.fspath(models or "") == "shipped" and not folder.exists()
        return ModelRegistry() if is_shipped else ModelRegistry(folder)
    paths = (Path(spec).expanduser().resolve() for spec in specs if _is_path(spec))
    is_entrant = any(path.is_relative_to(USUAL_MODELS.resolve()) for path in paths)
    trained = ModelRegistry(USUAL_MODELS)
    return trained if trained.has_published(game.slug) and not is_entrant else ModelRegistry()


def tell_models(roster: Roster) -> None:
    """Print the snapshot of each bot that the roster has built so far."""
    for folder, name in roster.used.items():
        tell_snapshot(name, folder)


def tell_snapshot(name: str, folder: Path) -> None:
    is_shipped = folder.is_relative_to(SHIPPED)
    source = f"the shipped models, {folder.name}" if is_shipped else source_of(folder)
    messages.print(f"{label(name)} plays from {source}")


def bot_from(roster: Roster, spec: str) -> Bot:
    """The bot for a name or a path. It reads any path, so never pass it a client's spec."""
    if _is_path(spec):
        models = models_at(Path(spec).expanduser(), roster.spec.slug)
        bot, roster.used[models.folder] = roster.trained("bot", models), spec
        return bot
    name = plain_name(spec)
    if name not in roster.definitions and (Path(name) / roster.spec.slug).is_dir():
        raise NotFoundError(f"unknown bot {name!r}; for the folder of that name, write ./{name}")
    return roster.get(spec)


def label(spec: str) -> str:
    return spec if _is_path(spec) else f"~{plain_name(spec)}"


def named_bots(roster: Roster, specs: Sequence[str], players: int) -> dict[str, Bot]:
    """A bot for each spec, under a unique display name. A repeated spec is loaded once."""
    labels = [label(spec) for spec in specs]
    bots = {name: bot_from(roster, name) for name in dict.fromkeys(labels)}
    tell_models(roster)
    for name, bot in bots.items():
        if isinstance(bot, TrainedBot) and (only := bot.models.only_players) not in (None, players):
            logger.warning("%s was trained for tables of %s only, not %s", name, only, players)
    return {shown: bots[name] for shown, name in zip(numbered(labels), labels, strict=True)}


def other_places(game: Game, setup: Setup, opponents: Sequence[str]) -> list[str]:
    """An opponent for each team but the first, cycling through `opponents`.

    If the game has only one team, all are returned, and each plays the same deals alone.
    """
    if (teams := places_at(game, setup)) == 1:
        return [*opponents]
    if len(opponents) >= teams:
        table = f"{teams} teams" if teams < setup.players else teams
        raise BotsysError(
            f"{len(opponents)} opponents do not fit a table of {table}; "
            f"name fewer or, if the game allows it, give --num-players {len(opponents) + 1}"
        )
    if not opponents:
        raise BotsysError("opponents: name at least one")
    return list(islice(cycle(opponents), teams - 1))


def seats_around(roster: Roster, setup: Setup, opponents: Sequence[str], seat: int) -> list[str]:
    """The bot for each seat after the person's `seat`. Partners are ~bot, if it is trained."""
    teams = np.roll(teams_of(roster.game).of_seats(setup.players), -seat).tolist()
    own, *others = dict.fromkeys(teams)
    names = other_places(roster.game, setup, opponents) if others else []
    partner = "bot" if others and "bot" in roster.names() else opponents[0]
    by_team = {own: partner, **dict(zip(others, names, strict=True))}
    return [by_team[team] for team in teams[1:]]


def names_by_seat(game: Game, setup: Setup, names: Sequence[str], number: int) -> list[str]:
    """Who sits where in one game of a match."""
    (own,) = places_of_seats(game, setup, np.array([number])).tolist()
    return numbered([names[place] for place in own])


def warn_of_stalls(stalled: int, games: int) -> None:
    if stalled:
        logger.warning(stalls_in_words(stalled, games))


def _is_path(spec: str) -> bool:
    return "/" in spec or "\\" in spec
