"""Bots, their models and their settings as the data of an exported module."""

import base64
import dataclasses
from collections.abc import Hashable, Sequence
from types import ModuleType
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from botsys.bots.instant import CLOSE, ActorBot, ValueBot
from botsys.bots.planning import MctsBot, SearchBot
from botsys.bots.roster import LEVEL, Roster
from botsys.bots.trained import Q_LEAN, TrainedBot
from botsys.bots.weakened import Weakened
from botsys.decisions.described import GenericState, ViewState
from botsys.engine.bot import Bot, RandomBot
from botsys.engine.game import Game, playable
from botsys.engine.spec import GameSpec
from botsys.export.formula import OPERATIONS, Formula
from botsys.export.portable import Portable, routes_of
from botsys.export.ports import can_be_ported, described_rules
from botsys.learning.actor import LOG_TRUSTS, ActorTrainer
from botsys.learning.buckets import BucketTrainer
from botsys.learning.companion import Companion
from botsys.learning.trainer import COMPANIONS, Trainer
from botsys.learning.value import VALUE_TRAINER
from botsys.migrations.result_policy import ResultBot
from botsys.models.encoded import EncodedModel
from botsys.models.levels import TOP_LEVEL
from botsys.models.levels_file import Dial, read_levels_file
from botsys.models.network import Network
from botsys.search import mcts, minimax, rollouts
from botsys.search.rollouts import Playing
from botsys.support.arrays import Floats

PORTED = RandomBot, TrainedBot, ActorBot, ValueBot, ResultBot, SearchBot, MctsBot
"""The bot classes that `js/` implements. Subclasses do not count: they may play otherwise."""


def looks_ahead(game: GameSpec, bot: Bot) -> bool:
    topics = game.topics if isinstance(game, Game) else ()
    return any(bot.source_in_play(topic).looked_ahead for topic in topics)


def schemas_of(game: GameSpec) -> dict[str, Any]:
    """The JSON schemas of a request's `state` and, if the game has them, its `rules` and `view`."""
    own = game.state_schema
    types = {"state": own.state if own else GenericState, "rules": own and own.rules}
    types["view"] = ViewState if can_be_ported(game) else None
    return {part: TypeAdapter(kind).json_schema() for part, kind in types.items() if kind}


class Packer:
    """Builds a module's data. A shared model set, formula or table is stored once, by index."""

    def __init__(self, roster: Roster) -> None:
        self.roster, self.game = roster, roster.spec
        self.lists: dict[str, list[Any]] = {"sets": [], "formulas": [], "tables": []}
        self.places: dict[tuple[str, Hashable], int] = {}

    def module(self, names: Sequence[str]) -> dict[str, Any]:
        game, bots = self.game, {name: self.roster.get(name) for name in names}
        topics = game.topics if isinstance(game, Game) else ()
        asked = (trainer for trainer in self.roster.trainers if trainer.model_set != COMPANIONS)
        has_size = game.state_schema and "players" in game.features
        any_looks = any(looks_ahead(game, bot) for bot in bots.values())
        return {
            "game": game.name,
            "features": game.features,
            "options": game.options,
            "topics": [topic._asdict() for topic in topics],
            "wholeState": game.own_state and game.own_state.key,
            "schemas": _without_notes(schemas_of(game)),
            "trainers": [self.trainer(trainer) for trainer in asked],
            "bots": [{"name": name} | self.bot(bot) for name, bot in bots.items()],
            "dial": self.dial(names),
            "playersAt": game.features.index("players") if has_size else None,
            "rules": described_rules(game, looks_ahead=any_looks) if can_be_ported(game) else None,
            "settings": {
                "CLOSE": CLOSE,
                "LOG_TRUSTS": LOG_TRUSTS,
                "minimax": _constants(minimax),
                "rollouts": _constants(rollouts),
                "mcts": _constants(mcts),
            },
            **self.lists,
        }

    def once(self, kind: str, key: Hashable, make: Any) -> int:
        if (kind, key) not in self.places:
            self.lists[kind].append(make())
            self.places[kind, key] = len(self.lists[kind]) - 1
        return self.places[kind, key]

    def bot(self, bot: Bot) -> dict[str, Any]:
        fields: dict[str, Any] = {"kind": type(bot).__name__}
        if isinstance(bot, Weakened):
            fields |= {"bot": self.bot(bot.bot), "inPlay": [*bot.level.in_play.items()]}
            fields["fromFeatures"] = [*bot.level.from_features.items()]
        elif isinstance(bot, SearchBot):
            instant = bot.without_search
            fields |= {"bot": self.bot(instant), "search": bot.search, "budget": bot.budget}
            fields["playing"] = self.playing(bot.playing)
        elif isinstance(bot, TrainedBot):
            fields["set"] = self.once("sets", bot.models.folder, lambda: self.set(bot))
            fields |= {"lean": [*bot.lean.items()], "temperature": bot.temperature}
            fields["guarded"] = bool(bot.guard)
            if isinstance(bot, ActorBot):
                fields["breadth"] = bot.breadth._asdict()
        elif isinstance(bot, MctsBot):
            fields["settings"] = [bot.simulations]
        elif dataclasses.is_dataclass(bot):
            fields = {"kind": "RuleBot", "strategy": type(bot).__name__}
            fields["settings"] = dataclasses.astuple(bot)
        return fields

    def playing(self, playing: Playing) -> dict[str, Any]:
        """Rollout settings. `worth` becomes the bot whose method it is, or None for the critic."""
        owner: Any = getattr(playing.worth, "__self__", None)
        judge = self.bot(owner) if isinstance(owner, Bot) else None
        return playing._asdict() | {"bot": self.bot(playing.bot), "worth": judge}

    def dial(self, names: Sequence[str]) -> dict[str, Any] | None:
        """The data for ~level:N at every N. None unless a weakened ~bot is among the exported."""
        bots = (bot.bot for bot in map(self.roster.get, names) if isinstance(bot, Weakened))
        own = self.roster.sets.get("bot")
        if not own or self.roster.definitions["level"] is not LEVEL:
            return None
        dial = read_levels_file(own.folder)
        if not isinstance(dial, Dial) or not any(bot.models.folder == own.folder for bot in bots):
            return None
        in_play, alone = (
            [table.model_dump(exclude={"games"}) for table in tables]
            for tables in (dial.tables, dial.policy_tables)
        )
        top = self.bot(self.roster.get(f"level:{TOP_LEVEL}"))
        return {"bot": top, "inPlay": in_play, "fromFeatures": alone or None}

    def set(self, bot: TrainedBot) -> dict[str, Any]:
        policies, companions, critic = [], [], None
        for trainer in (each for each in bot.trainers if each.model_set != "*"):
            model = self.model(Portable.of(self.game, trainer, bot.models.models[trainer.name]))
            if trainer.name == VALUE_TRAINER:
                critic = model
            elif isinstance(trainer, Companion):
                companions.append((trainer.plain.name, model))
            else:
                policies.append(model | {"routes": routes_of(trainer)})
        models = {"policies": policies, "companions": companions, "critic": critic}
        return {"version": bot.models.version} | models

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
            "widths": trainer.widths(),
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
            if isinstance(trainer, ActorTrainer):
                fields["afterstateScale"] = model.afterstate_scale
        else:
            fields["width"] = portable.table_shape[2]
        if isinstance(trainer, BucketTrainer):
            fields["leanShare"] = Q_LEAN
        if isinstance(model, EncodedModel) and model.valuation:
            fields["valuation"] = dataclasses.asdict(model.valuation)
            fields["seats"] = playable(self.game).players[-1]
        return fields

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


def _constants(module: ModuleType) -> dict[str, float]:
    """A search module's numeric constants, which its JavaScript port reads by the same names."""
    return {n: v for n, v in vars(module).items() if n.isupper() and isinstance(v, int | float)}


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
