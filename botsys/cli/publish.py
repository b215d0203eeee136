"""Put a snapshot into service in a folder of models, or roll back to one."""

from argparse import ArgumentParser, Namespace

from botsys.cli.options import add_shared, folder
from botsys.cli.train import announce


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("source", type=folder, help="a snapshot or its zip, or a run's --models")
    parser.add_argument("--models", type=folder, required=True, metavar="DIR", help="where to")
    parser.add_argument("--bot", default="bot", metavar="SET", help="the set of models to publish")
    parser.add_argument(
        "--measure-levels", action="store_true", help="measure ~level:N again, in up to a minute"
    )
    add_shared(parser, "game", "rule")


def run(args: Namespace) -> None:
    from botsys.bots.catalog import load_game, model_sets, trainers_of
    from botsys.bots.changes import check_models
    from botsys.bots.definitions import plain_name
    from botsys.bots.trained import TrainedBot
    from botsys.evaluation.metrics import read_metrics, write_metrics
    from botsys.library.progress import messages
    from botsys.models.registry import models_at
    from botsys.models.zipped import source_of
    from botsys.support.errors import NotFoundError
    from botsys.training.ending.calibration import THOROUGH
    from botsys.training.folders import RunFolders
    from botsys.training.publishing import copy_snapshot

    game, model_set = load_game(args.game, args.rule), plain_name(args.bot)
    if model_set not in model_sets(game):
        raise NotFoundError(f"{game.name} has no set of models called {model_set!r}")
    models = models_at(args.source, game.slug, model_set)
    TrainedBot(trainers_of(game), models)  # Refuses models that do not fit the game.
    check_models(game, models)
    folders = RunFolders.of(game, args.models, None, model_set)
    with folders.snapshots_locked():
        version = copy_snapshot(
            game, models, folders.registry, model_set, THOROUGH, measure_again=args.measure_levels
        )
        folders.registry.publish(*folders.place, version)
        history = read_metrics(models.folder.parent)
        if history and not read_metrics(folders.snapshots):
            write_metrics(folders.snapshots, history)
    messages.print(f"The models are those of {source_of(models.folder)}")
    announce(args.game, args.models, version)
