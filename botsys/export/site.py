"""A game as one HTML file: the served page's modules, the game's `site/`, and its exported bots.

A game supports this by having `site/site.js` beside its `board_folder`. Its `site/server.js` takes
the place of the page's own.
"""

import base64
import gzip
import json
import logging
import posixpath
import re
from collections.abc import Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np

from botsys.bots.roster import Roster
from botsys.engine.game import Game
from botsys.engine.spec import GameSpec
from botsys.export.javascript import bots_to_export, module_text
from botsys.export.linker import with_imports_renamed
from botsys.learning.buckets import BucketTrainer
from botsys.models.file import ModelFile
from botsys.support.errors import BotsysError
from botsys.training.learners.qlearning import QSettings

MOST_BYTES = 500_000
EPISODES = 20_000
"""The page's default Q-learning episodes: fewer than `train`'s, so that a phone takes seconds."""

_PAGE = Path(str(files("botsys") / "server" / "page"))
_LOADER = Path(__file__).with_name("site_loader.js")
_GAME, _ENTRY = "game/", "game/site/site.js"
"""Modules are named by their paths in the page's folder, with the game's folder inside it."""
_STAND_INS = {"server.js": "game/site/server.js"}
_POLICY = (
    "default-src 'none'; script-src 'unsafe-inline' data:; style-src 'unsafe-inline'; img-src data:"
)

logger = logging.getLogger(__name__)


def site_page(roster: Roster) -> bytes:
    board = _board_beside_a_site(roster.spec)
    names = bots_to_export(roster)
    made = {
        "game/site/bot.mjs": module_text(roster, names),
        "game/site/facts.json": json.dumps(_facts(roster, names)),
    }
    styles = [*sorted(board.glob("*.css")), *sorted(board.parent.glob("site/*.css"))]
    page = _html(_modules(board.parent, made), styles).encode()
    if len(page) > MOST_BYTES:
        logger.warning(
            "these models make a page of %d KB, slow to load on a phone", len(page) / 1e3
        )
    return page


def _board_beside_a_site(game: GameSpec) -> Path:
    board = Path(game.board_folder) if isinstance(game, Game) and game.board_folder else None
    if not board or not (board.parent / _ENTRY.removeprefix(_GAME)).is_file():
        raise BotsysError(
            f"{game.name} has no static page, since that needs its rules in JavaScript; "
            "--format js exports its bots for a page of your own"
        )
    return board


def _facts(roster: Roster, names: Sequence[str]) -> dict[str, Any]:
    """The game's settings, bots and Q-table layout, so that the page need not define them again."""
    game, setup = roster.game, roster.game.setup()
    trainer = next(
        each
        for each in roster.trainers
        if isinstance(each, BucketTrainer) and each.model_set == "qlearning"
    )
    empty = ModelFile.of(trainer.model(np.zeros(trainer.layout.shape), greedy=True))
    rates = ("learning_rate", "discount", "epsilon", "epsilon_decay", "epsilon_min")
    return {
        "game": {
            "name": game.name,
            "players": [*game.players],
            "rounds": setup.rounds,
            "goal": game.plays_for,
        },
        "rules": setup.rules,
        "bots": [{"name": f"~{name}", "about": roster.definitions[name].about} for name in names],
        "settings": {
            "episodes": EPISODES,
            "opponents": game.baselines,
            **{name: QSettings.model_fields[name].default for name in rates},
        },
        "table": {
            "buckets": [(game.features.index(of), edges) for of, edges in trainer.buckets.items()],
            "regions": trainer.regions,
            "header": empty.model_dump(exclude={"coefficients", "encoding"}),
        },
    }


def _modules(game_folder: Path, made: Mapping[str, str]) -> dict[str, str]:
    """The entry and all that it imports, by name. Their imports are rewritten to those names."""
    modules: dict[str, str] = {}

    def add(name: str) -> str:
        name = _STAND_INS.get(name, name)
        if name not in modules:
            modules[name] = ""  # Imports may go in a circle.
            folder = game_folder if name.startswith(_GAME) else _PAGE
            text = made.get(name) or (folder / name.removeprefix(_GAME)).read_text("utf-8")
            text = f"export default {text};" if name.endswith(".json") else text
            modules[name] = with_imports_renamed(text, lambda path: add(_resolved(name, path)))
        return name

    add(_ENTRY)
    return modules


def _resolved(importer: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(importer), path))


def _html(modules: Mapping[str, str], own_styles: Sequence[Path]) -> str:
    """The served page's index.html, with all that it links to inside it."""
    packed = base64.b64encode(gzip.compress(json.dumps(modules).encode(), mtime=0)).decode()
    icon = base64.b64encode((_PAGE / "icon.svg").read_bytes()).decode()
    head = [
        *map(_style, own_styles),
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}" />',
        f'<script>\n{_LOADER.read_text("utf-8")}\nload("{_ENTRY}", "{packed}");\n</script>',
    ]
    page = (_PAGE / "index.html").read_text("utf-8")
    page = page.replace("page/icon.svg", f"data:image/svg+xml;base64,{icon}")
    page = re.sub(
        r'<link rel="stylesheet" href="page/(.+)" />', lambda m: _style(_PAGE / m[1]), page
    )
    return re.sub(r"<script .*</script>", lambda _: "\n".join(head), page)


def _style(path: Path) -> str:
    return f"<style>\n{path.read_text('utf-8')}</style>"
