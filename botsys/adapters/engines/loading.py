"""Load the game of a JavaScript module, or of a TOML declaration."""

import hashlib
import json
import uuid
import zlib
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from botsys.adapters.engines.answers import Description
from botsys.adapters.engines.game import EngineGame
from botsys.adapters.engines.process import Launch
from botsys.adapters.engines.session import session_of
from botsys.adapters.external.game import ExternalGame
from botsys.engine.spec import GameSpec
from botsys.support.authors import EngineError
from botsys.support.errors import NotFoundError, explain
from botsys.support.files import read_document
from botsys.support.hangs import PATIENCE
from botsys.support.node import bundle, node_program

RUNNER = Path(__file__).with_name("js") / "runner.mjs"
_ENTRY = """
import {{ serve }} from {runner};
// esbuild lets a `require` stay unresolved inside `try`, and plain rules need no library.
const library = () => {{ try {{ return require("boardgame.io/internal"); }} catch {{}} }};
serve({file}, () => import({file}), library);
"""
_REQUIRE = (
    'import { createRequire as botsysRequire } from "node:module";'
    "const require = botsysRequire(import.meta.url);"
)
"""For CommonJS packages that load Node's own modules."""
_QUICK_SPREADS = """
var __spreadValues = Object.assign;
var __spreadProps = (object, added) => {
  for (const key in added) {
    if (added.__lookupGetter__(key)) {
      return Object.defineProperties(object, Object.getOwnPropertyDescriptors(added));
    }
  }
  return Object.assign(object, added);
};
"""
"""In place of esbuild's helpers for `{...a, b}`. V8's own spread takes half of the time of
boardgame.io's reducer."""


class _AnyDeclaration(BaseModel):
    command: object = None


class EngineDeclaration(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format: Literal[1] = 1
    command: tuple[str, ...] = Field(min_length=1)
    name: str | None = Field(None, min_length=1, max_length=60)
    """In place of the engine's own."""
    timeout: float = Field(PATIENCE, gt=0, allow_inf_nan=False)


def declared_game(file: str = "") -> GameSpec:
    """With a `command`, botsys runs the engine. Without one, it learns from what is posted."""
    path = Path(file).expanduser()
    if not file or read_document(path, _AnyDeclaration).command is None:
        return ExternalGame(file)
    declared = read_document(path, EngineDeclaration)
    # The program may have been rebuilt since it was last loaded, so no older process will do.
    launch = Launch(path.absolute(), uuid.uuid4().hex, declared.command, timeout=declared.timeout)
    return _game_of(launch, declared.name)


def javascript_game(file: str = "") -> EngineGame:
    """A plain rules module, or a boardgame.io game, bundled with the runner."""
    if not file:
        raise NotFoundError("name the file that has the game, as in --game rules.mjs")
    if not (path := Path(file).expanduser().absolute()).is_file():
        raise NotFoundError(f"cannot read {file}: there is no such file")
    node_program()  # It is the first thing to install.
    real = path.resolve()
    script = bundle(
        _ENTRY.format(runner=json.dumps(str(RUNNER)), file=json.dumps(str(real))),
        real.parent,
        "--platform=node",
        "--target=node18",
        '--define:process.env.NODE_ENV="production"',
        f"--define:import.meta.url={json.dumps(real.as_uri())}",
        f"--banner:js={_REQUIRE}",
        "--supported:object-rest-spread=false",
        f"--footer:js={_QUICK_SPREADS}",
        "--sourcemap=inline",
        "--sources-content=false",
        f"--source-root={real.parent.as_uri()}/",
    ).encode()
    token = hashlib.sha256(script).hexdigest()
    return _game_of(Launch(path, token, script=zlib.compress(script)))


def _game_of(launch: Launch, name: str | None = None) -> EngineGame:
    session = session_of(launch)
    said = session.description | ({"name": name} if name else {})
    try:
        return EngineGame(launch, Description.model_validate(said))
    except ValidationError as error:
        session.close()
        raise EngineError(f"{launch.file} describes its game wrongly: {explain(error)}") from error
