"""Named bots as one ES module: the runtime in `js/`, the game's own script, and the data."""

import base64
import dataclasses
import json
import re
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from botsys.bots.definitions import plain_name
from botsys.bots.instant import InstantBot
from botsys.bots.roster import LEVEL, Roster
from botsys.bots.trained import Q_LEAN, TrainedBot
from botsys.bots.weakened import Weakened
from botsys.decisions.described import GenericState
from botsys.engine.bot import Bot, RandomBot
from botsys.engine.game import Game, playable
from botsys.engine.spec import GameSpec
from botsys.export.formula import OPERATIONS, Formula
from botsys.export.portable import Portable, routes_of
from botsys.learning.buckets import BucketTrainer
from botsys.learning.trainer import COMPANIONS, Trainer
from botsys.learning.value import VALUE_TRAINER
from botsys.models.encoded import EncodedModel
from botsys.models.levels import TOP_LEVEL, Dial, read_levels_file
from botsys.models.network import Network
from botsys.support.arrays import Floats
from botsys.support.errors import BotsysError

RUNTIME = Path(__file__).with_name("js")
_IMPORTED = re.compile(r'^import .* from "(.+)";\n', re.MULTILINE)
_EXPORTED = re.compile(r"^export (?:const|function|class) (\w+)", re.MULTILINE)


def module_text(roster: Roster, names: Sequence[str]) -> str:
    """`bot.mjs` for these bots, of which the first is the default. It may stand in a <script>."""
    data = json.dumps(_Packer(roster).module(names), separators=(",", ":"))
    runtime = _inlined([RUNTIME / "decider.js"])
    script = _inlined(_script_files(roster.spec))
    own = ", ".join(_script_names(roster.spec))
    data = data.replace("<", r"\u003c")
    return (
        "// Written by `botsys export --format js`. bot.d.mts says how to use it.\n\n"
        f"{runtime}const SCRIPT = (() => {{\n{script}return {{ {own} }};\n}})();\n\n"
        f"const DATA = {data};\n\n"
        "export { BotsysError };\n"
        "export const { game, features, bots, bot, decide, decideBatch, value, observe } =\n"
        "  open(DATA, SCRIPT);\n"
    )


def bots_to_export(roster: Roster, asked: Sequence[str] | None = None) -> list[str]:
    """By default ~bot, whose lack of models must not pass in silence, and all that can be."""
    return [*dict.fromkeys(map(plain_name, asked or ["bot", *exportable(roster)]))]


def exportable(roster: Roster) -> list[str]:
    """The names of the bots that need no Python, ~bot first."""
    names = sorted(roster.names(), key=lambda name: name != "bot")
    return [name for name in names if not _obstacle(roster.spec, roster.get(name))]


def schemas_of(game: GameSpec) -> dict[str, Any]:
    """The JSON schemas of a request's `state` and, if it may have any, its `rules`."""
    own = game.state_schema
    types = {"state": own.state if own else GenericState, "rules": own and own.rules}
    return {part: TypeAdapter(kind).json_schema() for part, kind in types.items() if kind}


def _inlined(paths: Sequence[Path]) -> str:
    """These modules and all that they import, as one script."""
    texts: dict[Path, str] = {}

    def add(path: Path) -> None:
        text = path.read_text("utf-8")
        for imported in _IMPORTED.findall(text):
            add((path.parent / imported).resolve())
        texts[path] = re.sub(r"^export ", "", _IMPORTED.sub("", text), flags=re.MULTILINE)

    for path in paths:
        add(path.resolve())
    return "".join(f"{text}\n" for text in texts.values())


def _script_files(game: GameSpec) -> list[Path]:
    if not game.state_schema:
        return []
    if not (files := game.state_schema.scripts):
        raise BotsysError(f"{game.name} has a form of state that only its Python can read")
    return files


def _script_names(game: GameSpec) -> list[str]:
    return [n for path in _script_files(game) for n in _EXPORTED.findall(path.read_text("utf-8"))]


def _is_guarded(bot: Bot) -> bool:
    return isinstance(bot, Weakened) or (isinstance(bot, TrainedBot) and bool(bot.guard))


def _obstacle(game: GameSpec, bot: Bot) -> str | None:
    """Why the module could not answer as this bot does, if it could not."""
    knows_blunders = type(game).blunders is GameSpec.blunders or "isBlunder" in _script_names(game)
    if _is_guarded(bot) and not knows_blunders:
        return "it asks the game's Python for `blunders`"
    if isinstance(bot, Weakened):
        bot = bot.bot
    if isinstance(bot, InstantBot) and game.state_schema:
        return "it looks ahead by the game's rules, which are Python"
    if isinstance(bot, TrainedBot) or type(bot) is RandomBot:
        return None
    if bot.searches:
        return "it searches by the game's rules, which are Python"
    if type(bot).__name__ not in _script_names(game) or not dataclasses.is_dataclass(bot):
        return "it plays by Python code, and not by models"
    return None


class _Packer:
    """Bots share sets, and models share formulas and tables, so each is listed once."""

    def __init__(self, roster: Roster) -> None:
        self.roster, self.game = roster, roster.spec
        self.lists: dict[str, list[Any]] = {"sets": [], "formulas": [], "tables": []}
        self.places: dict[tuple[str, Hashable], int] = {}

    def module(self, names: Sequence[str]) -> dict[str, Any]:
        game = self.game
        topics = game.topics if isinstance(game, Game) else ()
        asked = (trainer for trainer in self.roster.trainers if trainer.model_set != COMPANIONS)
        has_size = game.state_schema and "players" in game.features
        return {
            "game": game.name,
            "features": game.features,
            "options": game.options,
            "topics": [topic._asdict() for topic in topics],
            "wholeState": game.own_state and game.own_state.key,
            "schemas": _without_notes(schemas_of(game)),
            "trainers": [self.trainer(trainer) for trainer in asked],
            "bots": [*map(self.bot, names)],
            "dial": self.dial(names),
            "playersAt": game.features.index("players") if has_size else None,
            **self.lists,
        }

    def once(self, kind: str, key: Hashable, make: Any) -> int:
        if (kind, key) not in self.places:
            self.lists[kind].append(make())
            self.places[kind, key] = len(self.lists[kind]) - 1
        return self.places[kind, key]

    def bot(self, name: str) -> dict[str, Any]:
        bot = self.roster.get(name)
        if obstacle := _obstacle(self.game, bot):
            others = ", ".join(f"~{each}" for each in exportable(self.roster))
            raise BotsysError(f"~{name} cannot be exported: {obstacle}. These can: {others}")
        fields: dict[str, Any] = {"name": name, "guarded": _is_guarded(bot)}
        if isinstance(bot, Weakened):
            fields["handicaps"] = [*bot.level.from_features.items()]
            bot = bot.bot
        if isinstance(bot, TrainedBot):
            trained = bot
            fields["set"] = self.once("sets", bot.models.folder, lambda: self.set(trained))
            fields |= {"lean": [*bot.lean.items()], "temperature": bot.temperature}
        elif dataclasses.is_dataclass(bot):
            fields |= {"strategy": type(bot).__name__, "settings": dataclasses.astuple(bot)}
        return fields

    def dial(self, names: Sequence[str]) -> dict[str, Any] | None:
        """~level:N for every N, in a module that has any level of ~bot's."""
        bots = (bot.bot for bot in map(self.roster.get, names) if isinstance(bot, Weakened))
        own = self.roster.sets.get("bot")
        if not own or self.roster.definitions["level"] is not LEVEL:
            return None
        dial = read_levels_file(own.folder)
        if not isinstance(dial, Dial) or not any(bot.models is own for bot in bots):
            return None
        tables = [
            table.model_dump(exclude={"games"}) for table in dial.policy_tables or dial.tables
        ]
        return self.bot(f"level:{TOP_LEVEL}") | {"tables": tables}

    def set(self, bot: TrainedBot) -> dict[str, Any]:
        models = {
            trainer.name: self.model(
                Portable.of(self.game, trainer, bot.models.models[trainer.name])
            )
            for trainer in bot.trainers
            if trainer.model_set not in ("*", COMPANIONS) or trainer.name == VALUE_TRAINER
        }
        critic = models.pop(VALUE_TRAINER, None)
        return {"version": bot.models.version, "policies": [*models.values()], "critic": critic}

    def trainer(self, trainer: Trainer) -> dict[str, Any]:
        fields = {"name": trainer.name, "routes": routes_of(trainer)}
        own = {} if trainer.features == self.game.features else {"features": trainer.features}
        return fields | own | ({"isReserved": True} if trainer.model_set == "*" else {})

    def model(self, portable: Portable) -> dict[str, Any]:
        trainer, model = portable.trainer, portable.model
        step = model.step if isinstance(model, EncodedModel) else None
        fields = {
            "name": trainer.name,
            "greedy": model.greedy,
            "columns": model.layout.columns,
            "state": self.formula(portable.state),
            "inputs": portable.inputs,
            "option": self.formula(portable.option),
            "step": step or 1,
            "weights": _numbers(np.round(model.weights / step) if step else model.weights),
        }
        if isinstance(model, Network):
            fields["network"] = {
                "shapes": model.shapes,
                "scaled": len(model.term_scaling),
                "blocks": int(model.blocks.max()) + 1,
                "records": [each.inputs for each in model.records],
            }
        else:
            fields["width"] = portable.table_shape[2]
        if isinstance(trainer, BucketTrainer):
            fields["leanShare"] = Q_LEAN
        if isinstance(model, EncodedModel) and model.valuation:
            seats = playable(self.game).players[-1]
            return fields | {"valuation": dataclasses.asdict(model.valuation), "seats": seats}
        return fields | {"routes": routes_of(trainer)}

    def formula(self, formula: Formula) -> int:
        def table(entries: tuple[float, ...]) -> list[int]:
            return [self.once("tables", entries, lambda: _numbers(np.array(entries)))]

        def fields() -> dict[str, Any]:
            steps = [
                [[*OPERATIONS].index(operation), *operands, *(table(own) if own else ())]
                for operation, operands, own in formula.steps
            ]
            return vars(formula) | {"steps": steps}

        return self.once("formulas", formula, fields)


def _numbers(array: Floats) -> list[float] | str:
    """A list or, if that is shorter, base64 of little-endian doubles. Both are exact."""
    listed = [int(n) if n.is_integer() and abs(n) < 1e15 else n for n in array.ravel().tolist()]
    packed = base64.b64encode(array.astype("<f8").tobytes()).decode()
    return listed if len(str(listed)) - len(listed) <= len(packed) else packed


def _without_notes(schema: Any) -> Any:
    if isinstance(schema, list):
        return [*map(_without_notes, schema)]
    if not isinstance(schema, dict):
        return schema
    notes = {key for key in ("title", "description") if isinstance(schema.get(key), str)}
    return {key: _without_notes(value) for key, value in schema.items() if key not in notes}
