"""Write bots for a program that has no botsys: JavaScript, ONNX, scikit-learn, or a whole page."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING, NamedTuple

from botsys.cli.options import ROSTER, add_shared, folder

if TYPE_CHECKING:
    from botsys.bots.roster import Roster
    from botsys.bots.trained import TrainedBot
    from botsys.export.measuring import Exported

GAMES = 1000


class _Export(NamedTuple):
    files: dict[str, bytes]
    bot: "Exported | None"
    """The bot whose strength is measured once the files are written, if any."""


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("out", type=folder, help="the folder to write into")
    parser.add_argument(
        "--format",
        choices=_FORMATS,
        help="(default: joblib, and js where scikit-learn cannot hold the whole bot)",
    )
    parser.add_argument(
        "--bot",
        action="append",
        metavar="NAME",
        help="for js, a bot to include, which may be repeated (default: all that can be); "
        "for joblib and onnx, the set of models (default: bot)",
    )
    parser.add_argument("--float32", action="store_true", help="for onnx: single precision")
    parser.add_argument(
        "--games",
        type=int,
        default=GAMES,
        metavar="N",
        help="the most games that measure the export, or 0 for none (default: %(default)s)",
    )
    add_shared(parser, *ROSTER, "rule")


def run(args: Namespace) -> None:
    from botsys.export.measuring import report
    from botsys.library.progress import messages, progress_bar
    from botsys.support.files import write_atomically

    if args.float32 and args.format != "onnx":
        args.refuse("--float32 goes only with --format onnx")
    if args.games < 0:
        args.refuse("--games must be 0 or more")
    files, bot = _FORMATS.get(args.format, _by_default)(args)
    for name, content in files.items():
        write_atomically(args.out / name, content)
        print(args.out / name)
    with progress_bar("Measuring the export"):
        lines = [*report(bot, args.games)] if bot else []
    for line in lines:
        messages.print(line)


def _by_default(args: Namespace) -> _Export:
    from botsys.export.encoders import ENCODER_FILE
    from botsys.export.estimators import network_policies
    from botsys.export.packing import looks_ahead
    from botsys.export.ports import can_be_ported

    roster, _, bot = chosen = _set_of_models(args)
    if network_policies(bot.models):
        return _js(args)
    estimators = _estimators(*chosen)
    is_whole = not looks_ahead(roster.spec, bot) and ENCODER_FILE not in estimators.files
    if is_whole or not can_be_ported(roster.spec):
        return estimators
    module = _js(args)
    return module._replace(files=estimators.files | module.files)


def _joblib(args: Namespace) -> _Export:
    return _estimators(*_set_of_models(args))


def _estimators(roster: "Roster", name: str, bot: "TrainedBot") -> _Export:
    from botsys.export.encoders import encoder_file
    from botsys.export.estimators import joblib_files
    from botsys.export.measuring import Exported

    files = joblib_files(bot.models) | encoder_file(roster.spec)
    return _Export(files, Exported(roster, name, bot, None, "the estimators"))


def _js(args: Namespace) -> _Export:
    import orjson

    from botsys.export.boardgame import boardgame_files
    from botsys.export.declarations import declarations
    from botsys.export.javascript import bots_to_export, module_text
    from botsys.export.measuring import Exported
    from botsys.export.vectors import vectors
    from botsys.library.lineup import tell_models
    from botsys.library.progress import progress_bar

    roster = _roster(args)
    names = bots_to_export(roster, args.bot)
    with progress_bar("Writing the module"):
        files = {
            "bot.mjs": module_text(roster, names).encode(),
            "bot.d.mts": declarations(roster.spec, names).encode(),
            "vectors.json": orjson.dumps(vectors(roster, names), option=orjson.OPT_APPEND_NEWLINE),
            **boardgame_files(roster.spec),
        }
    if args.format:  # Without --format, `_set_of_models` has already named the snapshot.
        tell_models(roster)
    return _Export(files, Exported(roster, names[0], roster.get(names[0]), "`act`", "`decide`"))


def _onnx(args: Namespace) -> _Export:
    from importlib.util import find_spec

    from botsys.support.errors import BotsysError

    if not find_spec("onnx"):
        raise BotsysError("--format onnx needs botsys's `onnx` extra")
    from botsys.export.encoders import encoder_file
    from botsys.export.measuring import Exported
    from botsys.export.onnx import onnx_files

    roster, name, bot = _set_of_models(args)
    files = onnx_files(roster.spec, bot.models, args.float32) | encoder_file(roster.spec)
    return _Export(files, Exported(roster, name, bot, None, "the policies' graphs"))


def _site(args: Namespace) -> _Export:
    from botsys.export.site import site_page
    from botsys.library.lineup import tell_models

    if args.bot:
        args.refuse("--bot does not go with --format site, which has all the bots")
    page = site_page(roster := _roster(args))
    tell_models(roster)
    return _Export({"index.html": page}, None)


def _set_of_models(args: Namespace) -> "tuple[Roster, str, TrainedBot]":
    """A roster of the game, the name of the set that --bot asks for, and that set's bot."""
    from botsys.bots.catalog import load_game, model_sets
    from botsys.bots.changes import check_models
    from botsys.bots.definitions import plain_name
    from botsys.bots.planning import trained_bot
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
    roster = Roster(game)
    return roster, name, trained_bot(game, roster.trainers, models, None)


def _roster(args: Namespace) -> "Roster":
    from botsys.bots.catalog import load_game
    from botsys.library.lineup import roster_of

    return roster_of(load_game(args.game, args.rule), args.models, args.model, args.bots)


_FORMATS = {"joblib": _joblib, "js": _js, "onnx": _onnx, "site": _site}
