"""`boardgame.mjs`, which seats the bots of `bot.mjs` in a boardgame.io client."""

import json

from botsys.adapters.engines.game import EngineGame
from botsys.engine.spec import GameSpec
from botsys.export.javascript import RUNTIME
from botsys.support.node import bundle

_ENTRY = """
import {{ CreateGameReducer, InitializeGame, ProcessGameConfig }} from "boardgame.io/internal";
import {{ bot }} from "./bot.mjs";
import {{ open }} from {runtime};

const library = {{ CreateGameReducer, InitializeGame, ProcessGameConfig }};
const importGame = () => import({game});
export const {{ botClass, rulesOf }} = open({{ bot, seats: {seats}, library, importGame }});
"""
_HEADER = """\
// Written by `botsys export --format js`. boardgame.d.mts says how to use it.
// It holds your game, and parts of boardgame.io and of its dependencies, under their own licences.
"""
_FLAGS = (
    "--minify",  # This also leaves out the comments that name each source's path.
    "--target=es2022",
    '--define:process.env.NODE_ENV="production"',
    *(f"--external:{name}" for name in ("./bot.mjs", "node:*", "fs", "path", "url")),
)


def boardgame_files(game: GameSpec) -> dict[str, bytes]:
    """`boardgame.mjs` and its types, or nothing unless this is a boardgame.io game."""
    if not (isinstance(game, EngineGame) and game.launch.script and game.description.library):
        return {}
    file, runtime = game.launch.file.resolve(), RUNTIME / "boardgame.js"
    paths = {"runtime": json.dumps(str(runtime)), "game": json.dumps(str(file))}
    code = bundle(_ENTRY.format(**paths, seats=game.players[-1]), file.parent, *_FLAGS)
    types = (RUNTIME / "boardgame.d.mts").read_bytes()
    return {"boardgame.mjs": (_HEADER + code).encode(), "boardgame.d.mts": types}
