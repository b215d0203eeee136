"""Named bots as one ES module: the runtime in `js/`, the game's own script, and the data."""

import dataclasses
import json
from collections.abc import Sequence
from pathlib import Path

from botsys.bots.definitions import plain_name
from botsys.bots.instant import InstantBot
from botsys.bots.planning import MctsBot
from botsys.bots.roster import Roster
from botsys.bots.trained import TrainedBot
from botsys.bots.weakened import Weakened
from botsys.engine.bot import Bot
from botsys.engine.spec import GameSpec
from botsys.export.linker import exported_names, linked
from botsys.export.packing import PORTED, Packer
from botsys.export.ports import can_be_ported
from botsys.support.errors import BotsysError

RUNTIME = Path(__file__).with_name("js")
_ENTRY = """\
import {{ BotsysError }} from "./errors.js";
import {{ open }} from "./module.js";
{imports}

const DATA = {data};

export {{ BotsysError }};
export const {{
  game, features, bots, bot, act, answer, decide, decideBatch, value, observe, firstDifference,
}} = open(DATA, {{ {script} }}, {acting});
"""


def module_text(roster: Roster, names: Sequence[str]) -> str:
    """`bot.mjs` for these bots, of which the first is the default. It is safe inside <script>."""
    game = roster.spec
    for name in names:
        if obstacle := _obstacle(game, roster.get(name)):
            others = ", ".join(f"~{each}" for each in exportable(roster))
            raise BotsysError(f"~{name} cannot be exported: {obstacle}. These can: {others}")
    modules = {f"script{at}": path for at, path in enumerate(_script_files(game))}
    script = ", ".join(f"...{name}" for name in modules)
    if can_be_ported(game):
        modules["acting"] = RUNTIME / "acting.js"
    imports = (f'import * as {name} from "{path.as_posix()}";' for name, path in modules.items())
    acting = "acting" if "acting" in modules else "null"
    entry = _ENTRY.format(imports="\n".join(imports), data="DATA", script=script, acting=acting)
    # The data is put in last, since it is too long to be worth parsing.
    data = json.dumps(Packer(roster).module(names), separators=(",", ":")).replace("<", r"\u003c")
    code = linked(entry, RUNTIME).replace("const DATA = DATA;", f"const DATA = {data};")
    return f"// Written by `botsys export --format js`. bot.d.mts says how to use it.\n\n{code}"


def bots_to_export(roster: Roster, asked: Sequence[str] | None = None) -> list[str]:
    """The names that were asked for, or else ~bot and every exportable bot.

    ~bot is listed even if it has no models, so that their absence raises an error.
    """
    return [*dict.fromkeys(map(plain_name, asked or ["bot", *exportable(roster)]))]


def exportable(roster: Roster) -> list[str]:
    """The names of the bots that need no Python and can answer `decide`, ~bot first."""
    bots = {name: roster.get(name) for name in sorted(roster.names(), key=lambda n: n != "bot")}
    able = (name for name, bot in bots.items() if not _obstacle(roster.spec, bot))
    return [name for name in able if not isinstance(bots[name], MctsBot)]


def _script_files(game: GameSpec) -> list[Path]:
    if not game.state_schema:
        return []
    if not (files := game.state_schema.scripts):
        raise BotsysError(f"{game.name} has a form of state that only its Python can read")
    return files


def _script_names(game: GameSpec) -> list[str]:
    return [n for path in _script_files(game) for n in exported_names(path.read_text("utf-8"))]


def _obstacle(game: GameSpec, bot: Bot) -> str | None:
    """Why the module could not answer as this bot does, if it could not."""
    is_guarded = isinstance(bot, Weakened) or (isinstance(bot, TrainedBot) and bot.guard)
    has_blunders = type(game).blunders is not GameSpec.blunders
    if is_guarded and has_blunders and "isBlunder" not in _script_names(game):
        return "it asks the game's Python for `blunders`"
    if isinstance(bot, Weakened):
        bot = bot.bot
    if isinstance(bot, InstantBot | MctsBot) and not can_be_ported(game):
        return "it looks ahead by the game's rules, which are Python"
    is_scripted = dataclasses.is_dataclass(bot) and type(bot).__name__ in _script_names(game)
    return None if type(bot) in PORTED or is_scripted else "it plays by code, and not by models"
