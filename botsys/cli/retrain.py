"""Fit models from the logs alone."""

from argparse import ArgumentParser, Namespace

from botsys.cli.options import add_shared
from botsys.cli.train import announce


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "The folders default as they do for train."
    add_shared(parser, "game", "rule", "models", "data")
    parser.add_argument("--bot", default="bot", metavar="SET", help="the set of models to fit")
    parser.add_argument(
        "--method",
        choices=["advantages", "winners", "imitation"],
        help="what the labels are (default: the run's own if it left a checkpoint, or advantages)",
    )


def run(args: Namespace) -> None:
    from botsys.bots.catalog import load_game
    from botsys.bots.definitions import plain_name
    from botsys.support.errors import BotsysError
    from botsys.training.folders import RunFolders
    from botsys.training.retraining import retrain

    folders = RunFolders.of(
        load_game(args.game, args.rule), args.models, args.data, plain_name(args.bot)
    )
    # If another engine plays the game, suggest --data too, so that the server stores new
    # episodes beside the earlier ones.
    data = None if folders.game.is_played_here else folders.data
    metrics = retrain(folders, args.method)
    if not metrics.published:
        raise BotsysError(
            "the new set is worse, so the one in service stays. To serve it all the same, "
            f"give {folders.snapshots / metrics.version} to botsys publish"
        )
    announce(args.game, folders.models, metrics.version, data)
