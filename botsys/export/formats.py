"""Choose the bots and the files of each format."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from botsys.bots.catalog import load_game, model_sets
from botsys.bots.changes import check_models
from botsys.bots.definitions import plain_name
from botsys.bots.planning import trained_bot
from botsys.bots.roster import Roster
from botsys.bots.trained import TrainedBot
from botsys.export.boardgame import boardgame_files
from botsys.export.declarations import declarations
from botsys.export.encoders import ENCODER_FILE, encoder_file
from botsys.export.estimators import joblib_files, network_policies
from botsys.export.javascript import bots_to_export, module_text
from botsys.export.measuring import Exported
from botsys.export.packing import looks_ahead
from botsys.export.ports import can_be_ported
from botsys.export.site import site_page
from botsys.export.vectors import vectors
from botsys.library.lineup import registry_of, roster_of, tell_models, tell_snapshot
from botsys.library.progress import progress_bar
from botsys.models.registry import ModelRegistry, models_at
from botsys.support.errors import BotsysError


class Order(NamedTuple):
    """The flags of `botsys export`."""

    format: str | None
    game: str
    rule: dict[str, Any] | None
    models: Path | None
    model: Path | None
    bots: Path | None
    bot: list[str] | None
    float32: bool


class Export(NamedTuple):
    files: dict[str, bytes]
    bot: Exported | None
    """The bot whose strength is measured once the files are written, if any."""


def export(order: Order) -> Export:
    return _FORMATS[order.format](order) if order.format else _by_default(order)


def _by_default(order: Order) -> Export:
    roster, _, bot = chosen = _set_of_models(order)
    if network_policies(bot.models):
        return _js(order)
    estimators = _estimators(*chosen)
    is_whole = not looks_ahead(roster.spec, bot) and ENCODER_FILE not in estimators.files
    if is_whole or not can_be_ported(roster.spec):
        return estimators
    module = _js(order)
    return module._replace(files=estimators.files | module.files)


def _joblib(order: Order) -> Export:
    return _estimators(*_set_of_models(order))


def _estimators(roster: Roster, name: str, bot: TrainedBot) -> Export:
    files = joblib_files(bot.models) | encoder_file(roster.spec)
    return Export(files, Exported(roster, name, bot, None, "the estimators"))


def _js(order: Order) -> Export:
    roster = _roster(order)
    names = bots_to_export(roster, order.bot)
    with progress_bar("Writing the module"):
        files = {
            "bot.mjs": module_text(roster, names).encode(),
            "bot.d.mts": declarations(roster.spec, names).encode(),
            "vectors.json": orjson.dumps(vectors(roster, names), option=orjson.OPT_APPEND_NEWLINE),
            **boardgame_files(roster.spec),
        }
    if order.format:  # Without --format, `_set_of_models` has already named the snapshot.
        tell_models(roster)
    return Export(files, Exported(roster, names[0], roster.get(names[0]), "`act`", "`decide`"))


def _onnx(order: Order) -> Export:
    if not find_spec("onnx"):
        raise BotsysError("--format onnx needs botsys's `onnx` extra")
    from botsys.export.onnx import onnx_files

    roster, name, bot = _set_of_models(order)
    files = onnx_files(roster.spec, bot.models, order.float32) | encoder_file(roster.spec)
    return Export(files, Exported(roster, name, bot, None, "the policies' graphs"))


def _site(order: Order) -> Export:
    page = site_page(roster := _roster(order))
    tell_models(roster)
    return Export({"index.html": page}, None)


def _set_of_models(order: Order) -> tuple[Roster, str, TrainedBot]:
    """A roster of the game, the name of the set that --bot asks for, and that set's bot."""
    if len(order.bot or ()) > 1:
        raise BotsysError("give --bot once; only --format js holds several bots")
    game, name = load_game(order.game, order.rule), plain_name((order.bot or ["bot"])[0])
    registry = registry_of(game, order.models)
    if not order.models and not registry.published(game.slug, name):
        registry = ModelRegistry()
    path = order.model or registry.root
    roster = Roster(game, registry, order.bots)
    is_set = name in model_sets(game) or (path / game.slug / name).is_dir()
    if not is_set and name in roster.definitions:
        raise BotsysError(f"~{name} has no models of its own; only --format js exports named bots")
    models = models_at(path, game.slug, name)
    check_models(game, models)
    tell_snapshot(name, models.folder)
    return roster, name, trained_bot(game, roster.trainers, models, None)


def _roster(order: Order) -> Roster:
    return roster_of(load_game(order.game, order.rule), order.models, order.model, order.bots)


_FORMATS = {"joblib": _joblib, "js": _js, "onnx": _onnx, "site": _site}
