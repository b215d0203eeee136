"""The options that several commands share, and what they stand for."""

from __future__ import annotations

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from botsys.bots.roster import Roster
    from botsys.engine.bot import Bot
    from botsys.engine.game import Game
    from botsys.engine.rules import Setup


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"must be a whole number from 1 up, not {text!r}")
    return int(text)


def folder(text: str) -> Path:
    return Path(text).expanduser()


def _rule(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f"must be NAME=VALUE, such as safe_rolls=2, not {text!r}")
    return name.strip().replace("-", "_"), value.strip()


_SHARED: dict[str, dict[str, Any]] = {
    "game": {
        "default": "bank",
        "help": "bank (the default), pig, openspiel:NAME, or your own .py or .toml file",
    },
    "seed": {"type": int, "metavar": "N", "help": "the same seed gives the same result"},
    "models": {"type": folder, "metavar": "DIR", "help": "a folder of models"},
    "model": {"type": folder, "metavar": "PATH", "help": "a run or a snapshot, to play as ~bot"},
    "data": {"type": folder, "metavar": "DIR", "help": "a folder of logs"},
    "bots": {"type": folder, "metavar": "FILE", "help": "a TOML file with more named bots"},
    "workers": {"type": positive, "metavar": "N", "help": "processes (default: one a core)"},
    "num-players": {"type": positive, "metavar": "N", "help": "seats at the table"},
    "num-rounds": {"type": positive, "metavar": "N", "help": "rounds in a game"},
    "rule": {
        "type": _rule,
        "action": "append",
        "metavar": "NAME=VALUE",
        "help": "a house rule, such as safe_rolls=2 or calls=seat-order; may be repeated",
    },
    "json": {"action": "store_true", "help": "print one JSON object and nothing else"},
}
ROSTER = ("game", "models", "model", "bots")
SETUP = ("num-players", "num-rounds", "rule")
NAME_HELP = (
    "A NAME is a bot (bold, threshold:200), a snapshot (bot@12) or a path (./models). "
    "Without --models, bots play from the shipped models."
)


def add_shared(parser: ArgumentParser, *names: str) -> None:
    for name in names:
        parser.add_argument(f"--{name}", **_SHARED[name])


def roster_from(args: Namespace) -> Roster:
    """The bots that the ROSTER options describe."""
    from botsys.bots.catalog import load_game
    from botsys.bots.roster import Roster
    from botsys.models.registry import ModelRegistry, models_at

    registry = ModelRegistry(args.models) if args.models else None
    roster = Roster(load_game(args.game), registry, args.bots)
    if args.model:
        roster.sets["bot"] = models_at(args.model, roster.spec.slug)
    return roster


def is_path(spec: str) -> bool:
    return "/" in spec or "\\" in spec


def bot_from(roster: Roster, spec: str) -> Bot:
    """A named bot or, since this is the user's own command line, the path of some models."""
    from botsys.bots.definitions import plain_name
    from botsys.models.registry import models_at
    from botsys.support.errors import NotFoundError

    if is_path(spec):
        return roster.trained("bot", models_at(folder(spec), roster.spec.slug))
    name = plain_name(spec)
    if name not in roster.definitions and (Path(name) / roster.spec.slug).is_dir():
        raise NotFoundError(f"unknown bot {name!r}; for the folder of that name, write ./{name}")
    return roster.get(spec)


def setup_from(args: Namespace, game: Game, players: int | None = None) -> Setup:
    """The table that the SETUP options describe. `players` stands in for a missing count."""
    return game.setup(args.num_players or players, args.num_rounds, dict(args.rule or ()))
