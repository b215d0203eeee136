"""The options that several commands share."""

from argparse import Action, ArgumentParser, ArgumentTypeError, Namespace, _ActionsContainer
from pathlib import Path
from typing import Any


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"must be a whole number from 1 up, not {text!r}")
    return int(text)


def folder(text: str) -> Path:
    return Path(text).expanduser()


def _rule(text: str) -> dict[str, str]:
    from botsys.library.keywords import rule_in  # Not for --help, which must be quick.

    try:
        return rule_in(text)
    except ValueError as error:
        raise ArgumentTypeError(str(error)) from error


class _AddRule(Action):
    def __call__(
        self, parser: ArgumentParser, args: Namespace, rule: Any, _: object = None
    ) -> None:
        args.rule = (args.rule or {}) | rule


_SHARED: dict[str, dict[str, Any]] = {
    "game": {
        "default": "bank",
        "help": "bank (the default), pig, openspiel:NAME, or your own .py, .js, .ts or .toml file",
    },
    "seed": {"type": int, "metavar": "N", "help": "the same seed gives the same result"},
    "models": {"type": folder, "metavar": "DIR", "help": "a folder of models"},
    "model": {
        "type": folder,
        "metavar": "PATH",
        "help": "a run, a snapshot, its zip or a .model file, to play as ~bot",
    },
    "data": {"type": folder, "metavar": "DIR", "help": "a folder of logs"},
    "bots": {"type": folder, "metavar": "FILE", "help": "a TOML file with more named bots"},
    "workers": {"type": positive, "metavar": "N", "help": "processes (default: one a core)"},
    "num-players": {"type": positive, "metavar": "N", "help": "seats at the table"},
    "num-rounds": {"type": positive, "metavar": "N", "help": "rounds in a game"},
    "rule": {
        "type": _rule,
        "action": _AddRule,
        "metavar": "NAME=VALUE",
        "help": "a house rule, such as safe_rolls=2 or calls=seat-order; may be repeated",
    },
    "json": {"action": "store_true", "help": "print one JSON object and nothing else"},
}
ROSTER = ("game", "models", "model", "bots")
SETUP = ("num-players", "num-rounds", "rule")
NAME_HELP = (
    "A NAME is a bot (bold, threshold:200), a snapshot (bot@12) or a path (./models). "
    "Without --models, bots play from ./models if the game was trained there, or else from the "
    "shipped models, which `--models shipped` always names."
)


def add_shared(parser: _ActionsContainer, *names: str) -> None:
    for name in names:
        parser.add_argument(f"--{name}", **_SHARED[name])


def keywords(args: Namespace) -> dict[str, Any]:
    """The command's flags, as its function in the Python API takes them."""
    return {
        name: flag for name, flag in vars(args).items() if name not in ("run", "refuse", "json")
    }
