"""Train a bot by self-play."""

import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from botsys.cli.options import add_shared, folder, keywords
from botsys.training.options import each_option, flag_of


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = (
        "Models go to --models (default: models) and logs to --data (default: data, or the folder "
        "data inside --models if that is given)."
    )
    add_shared(parser, "game", "models", "data", "bots", "workers", "rule")
    add = parser.add_argument
    add("--bot", default="bot", metavar="SET", help="the set of models: bot (the default) or shark")
    add("--from", dest="from_", type=folder, metavar="PATH", help="start from these models")
    add("--rival-models", type=folder, metavar="DIR", help="the opponents' (default: shipped)")
    add("--scheduler", metavar="ADDRESS", help="play on this Dask cluster")
    for name, kind, about in each_option():
        if name != "rule":
            add(flag_of(name), dest=name, help=about, **_parsing(kind))
    earlier = parser.add_mutually_exclusive_group().add_argument
    earlier("--resume", action="store_true", help="go on with the run in these folders, if any")
    earlier("--overwrite", action="store_true", help="delete the run in these folders first")


def _parsing(kind: Any) -> dict[str, Any]:
    if kind in (int, float):
        return {"type": kind, "metavar": "N" if kind is int else "X"}
    if get_origin(kind) is Literal:
        return {"choices": get_args(kind)}
    return {"nargs": "+", "metavar": "NAME"}


def run(args: Namespace) -> None:
    from botsys.library.progress import messages
    from botsys.library.runs import train

    try:
        result = train(**keywords(args))
    except KeyboardInterrupt:
        messages.print("Every finished generation is saved. Add --resume to go on.")
        raise
    announce(args.game, Path(result["models"]), result["version"])


def announce(game: str, models: Path, version: str | None, data: Path | None = None) -> None:
    command = ["botsys", "serve", "--models", str(models)]
    command += [] if game == "bank" else ["--game", game]
    command += ["--data", str(data)] if data else []
    print(f"Published {version}. Serve it with:\n  {shlex.join(command)}")
