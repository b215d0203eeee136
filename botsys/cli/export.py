"""Write bots for a program that has no botsys: JavaScript, ONNX, scikit-learn, or a whole page."""

import logging
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from botsys.cli.options import ROSTER, add_shared, folder

if TYPE_CHECKING:
    from botsys.bots.roster import Roster
    from botsys.engine.spec import GameSpec
    from botsys.models.registry import ModelSet

logger = logging.getLogger(__name__)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("out", type=folder, help="the folder to write into")
    parser.add_argument("--format", choices=_FORMATS, default="joblib", help="(default: joblib)")
    parser.add_argument(
        "--bot",
        action="append",
        metavar="NAME",
        help="for js, a bot to include, which may be repeated (default: all that can be); "
        "for joblib and onnx, the set of models (default: bot)",
    )
    parser.add_argument("--float32", action="store_true", help="for onnx: single precision")
    add_shared(parser, *ROSTER, "rule")


def run(args: Namespace) -> None:
    from botsys.support.files import write_atomically

    if args.float32 and args.format != "onnx":
        args.refuse("--float32 goes only with --format onnx")
    for name, content in _FORMATS[args.format](args).items():
        write_atomically(args.out / name, content)
        print(args.out / name)


def _joblib(args: Namespace) -> dict[str, bytes]:
    from botsys.export.estimators import joblib_files

    return joblib_files(_set_of_models(args)[1])


def _js(args: Namespace) -> dict[str, bytes]:
    import orjson

    from botsys.bots.trained import TrainedBot
    from botsys.export.declarations import declarations
    from botsys.export.javascript import bots_to_export, module_text
    from botsys.export.vectors import vectors
    from botsys.library.lineup import tell_models

    roster = _roster(args)
    names = bots_to_export(roster, args.bot)
    files = {
        "bot.mjs": module_text(roster, names).encode(),
        "bot.d.mts": declarations(roster.spec, names).encode(),
        "vectors.json": orjson.dumps(vectors(roster, names), option=orjson.OPT_APPEND_NEWLINE),
    }
    tell_models(roster)
    sets = [bot.models for bot in map(roster.get, names) if isinstance(bot, TrainedBot)]
    _warn_of_weak_policy(sets, "`decide` answers by a policy that", "`value`")
    return files


def _onnx(args: Namespace) -> dict[str, bytes]:
    from importlib.util import find_spec

    from botsys.support.errors import BotsysError

    if not find_spec("onnx"):
        raise BotsysError("--format onnx needs botsys's `onnx` extra")
    from botsys.export.onnx import onnx_files
    from botsys.learning.value import VALUE_TRAINER

    game, models = _set_of_models(args)
    files = onnx_files(game, models, args.float32)
    _warn_of_weak_policy([models], "A policy's graph", f"{VALUE_TRAINER}.onnx")
    return files


def _site(args: Namespace) -> dict[str, bytes]:
    from botsys.export.site import site_page
    from botsys.library.lineup import tell_models

    if args.bot:
        args.refuse("--bot does not go with --format site, which has all the bots")
    page = site_page(roster := _roster(args))
    tell_models(roster)
    return {"index.html": page}


def _warn_of_weak_policy(sets: "list[ModelSet]", policy: str, value: str) -> None:
    """Where the value model picks the moves, the policies only imitate it."""
    from botsys.learning.actor import ActorTrainer
    from botsys.learning.value import VALUE_TRAINER, valuation_of

    critics = (each.models.get(VALUE_TRAINER) for each in sets)
    if any(valuation_of(own).picks_moves for own in critics if own):
        logger.warning(
            "%s is usually far weaker than the bot that training measured.\n"
            'For that bot, apply %s to each move\'s result: see "Looking ahead" in docs/export.md.',
            policy,
            value,
        )
    elif any(name.endswith(ActorTrainer.suffix) for each in sets for name in each.models):
        logger.warning(
            "%s does not look ahead, and may be far weaker than the bot that training measured.\n"
            'To measure it, see "The policy alone" in docs/evaluation.md.',
            policy,
        )


def _set_of_models(args: Namespace) -> "tuple[GameSpec, ModelSet]":
    from botsys.bots.catalog import load_game, model_sets
    from botsys.bots.changes import check_models
    from botsys.bots.definitions import plain_name
    from botsys.bots.roster import Roster
    from botsys.library.lineup import registry_of, tell_snapshot
    from botsys.models.registry import ModelRegistry, models_at
    from botsys.support.errors import BotsysError

    game, name = load_game(args.game, args.rule), plain_name((args.bot or ["bot"])[-1])
    registry = registry_of(game, args.models)
    if not args.models and not registry.published(game.slug, name):
        registry = ModelRegistry()
    path = args.model or registry.root
    is_set = name in model_sets(game) or (path / game.slug / name).is_dir()
    if not is_set and name in Roster(game, bots_file=args.bots).definitions:
        raise BotsysError(f"~{name} has no models of its own; only --format js exports named bots")
    models = models_at(path, game.slug, name)
    check_models(game, models)
    tell_snapshot(name, models.folder)
    return game, models


_FORMATS = {"joblib": _joblib, "js": _js, "onnx": _onnx, "site": _site}


def _roster(args: Namespace) -> "Roster":
    from botsys.bots.catalog import load_game
    from botsys.library.lineup import roster_of

    return roster_of(load_game(args.game, args.rule), args.models, args.model, args.bots)
