"""The `botsys` command.

Each command is a module here, with `add_arguments(parser)` and `run(args)`; its docstring is its
help. Commands import the framework inside `run`, so that `--help` is instant.
"""

import argparse
import importlib
import io
import logging
import os
import sys
from collections.abc import Sequence

from botsys.support.collector import collect_seldom

COMMANDS = (
    "serve",
    "train",
    "retrain",
    "publish",
    "evaluate",
    "exploitability",
    "tournament",
    "playtest",
    "play",
    "check-game",
    "export",
)


class _ShowVersion(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version  # Imported here, to keep start-up quick.

        print(f"botsys {version('botsys')}")
        parser.exit()


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="botsys", description="Tiny, fast, strong bots for turn-based games."
    )
    parser.add_argument("--version", action=_ShowVersion, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in COMMANDS:
        module = importlib.import_module(f"{__name__}.{name.replace('-', '_')}")
        about = module.__doc__
        command = commands.add_parser(name, help=about, description=about, allow_abbrev=False)
        module.add_arguments(command)
        command.set_defaults(run=module.run, refuse=command.error)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    # The console's code page may lack a character that is in a name.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    collect_seldom()
    args, unknown = build_parser().parse_known_args(argv)
    if unknown:  # argparse would show the list of commands, and not this command's options.
        args.refuse(f"unrecognized arguments: {' '.join(unknown)}")

    from botsys.cli.output import MessageHandler
    from botsys.support.authors import placing_errors
    from botsys.support.errors import BotsysError
    from botsys.support.interrupts import insisting_on_interrupts

    logger = logging.getLogger("botsys")
    logger.handlers = [MessageHandler()]
    logger.setLevel(logging.INFO)
    try:
        with insisting_on_interrupts():
            placing_errors(args.run)(args)
        sys.stdout.flush()
    except BrokenPipeError:  # As in `botsys evaluate --verbose | head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (BotsysError, OSError) as error:
        print(f"botsys: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("botsys: interrupted", file=sys.stderr)
        return 130
    return 0
