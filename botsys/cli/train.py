"""Train a bot by self-play."""

import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from botsys.cli.options import SETUP, add_shared, positive

_SELF_PLAY = "self-play"
_LOOP_ONLY = ("generations", "games", "playouts", "curriculum", "preset", "model_family")
_TABLE_ONLY = ("episodes", "save_interval", "discount", "epsilon", "epsilon_decay", "epsilon_min")


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = (
        "Models go to --models (default: models) and logs to --data (default: data, or the folder "
        "data inside --models if that is given)."
    )
    add_shared(parser, "game", "models", "data", "bots", "seed", "workers", *SETUP)
    add = parser.add_argument
    add("--bot", default="bot", metavar="SET", help="the set of models: bot (the default) or shark")
    add("--generations", type=int, metavar="N", help="how many follow the random bootstrap")
    add("--games", type=positive, metavar="N", help="games in each generation")
    add("--playouts", type=positive, metavar="N", help="playouts for each option of a logged step")
    add("--learning-rate", type=float, metavar="X", help="the size of a learning step")
    add("--opponents", nargs="+", metavar="NAME", help="only these: bots, self, past")
    add("--curriculum", choices=["learned", "fixed"], help="how opponents are picked")
    add("--preset", choices=["default", "gemp"], help="the learning recipe")
    add("--model-family", choices=["logistic", "mlp"], help="mlp adds a hidden layer")
    add("--scheduler", metavar="ADDRESS", help="play on this Dask cluster")
    learners = [_SELF_PLAY, "qlearning", "opponent-modeling"]
    add("--learner", choices=learners, default=_SELF_PLAY, help="the last two fill a Q-table")
    add = parser.add_argument_group("Q-tables (their --learning-rate is 0.1)").add_argument
    add("--episodes", type=positive, metavar="N", help="games in all (default: 50,000)")
    add("--save-interval", type=positive, metavar="N", help="games a snapshot (default: 1,000)")
    add("--discount", type=float, metavar="X", help="for each later decision (default: 0.95)")
    add("--epsilon", type=float, metavar="X", help="the chance of a random move (default: 0.3)")
    add("--epsilon-decay", type=float, metavar="X", help="its factor a game (default: 0.9995)")
    add("--epsilon-min", type=float, metavar="X", help="its floor (default: 0.01)")
    earlier = parser.add_mutually_exclusive_group().add_argument
    earlier("--resume", action="store_true", help="go on with the run in these folders, if any")
    earlier("--overwrite", action="store_true", help="delete the run in these folders first")


def run(args: Namespace) -> None:
    from botsys.bots.catalog import load_game
    from botsys.bots.definitions import plain_name
    from botsys.cli.output import messages
    from botsys.cli.progress import training_progress
    from botsys.support.workers import open_workers
    from botsys.training.folders import RunFolders
    from botsys.training.run import train

    _refuse_other_learners_flags(args)
    folders = RunFolders.of(load_game(args.game), args.models, args.data, plain_name(args.bot))
    try:
        with open_workers(args.workers, args.scheduler) as workers, training_progress() as report:
            train(
                folders,
                _asked(args),
                resume=args.resume,
                overwrite=args.overwrite,
                bots_file=args.bots,
                workers=workers,
                report=report,
            )
    except KeyboardInterrupt:
        messages.print("Every finished generation is saved. Add --resume to go on.")
        raise
    version = folders.registry.published(folders.game.slug, folders.model_set)
    announce(args.game, folders.models, version)


def announce(game: str, models: Path, version: str | None, data: Path | None = None) -> None:
    command = ["botsys", "serve", "--models", str(models)]
    command += [] if game == "bank" else ["--game", game]
    command += ["--data", str(data)] if data else []
    print(f"Published {version}. Serve it with:\n  {shlex.join(command)}")


def _refuse_other_learners_flags(args: Namespace) -> None:
    from botsys.support.errors import BotsysError

    others = _TABLE_ONLY if args.learner == _SELF_PLAY else (*_LOOP_ONLY, "scheduler")
    for name in others:
        if getattr(args, name) is not None:
            flag = name.replace("_", "-")
            raise BotsysError(f"--{flag} does not apply to --learner {args.learner}")


def _asked(args: Namespace) -> dict[str, Any]:
    """The settings that were given, by their names in `Settings`."""
    own = _LOOP_ONLY if args.learner == _SELF_PLAY else (*_TABLE_ONLY, "learner")
    asked = {name: getattr(args, name) for name in ("seed", "learning_rate", "opponents", *own)}
    asked |= {"players": args.num_players, "rounds": args.num_rounds}
    asked["rules"] = dict(args.rule) if args.rule else None
    return {name: value for name, value in asked.items() if value is not None}
