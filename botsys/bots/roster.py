"""Named bots: defined in TOML, built from strategies or from the registry's models."""

import copy
import inspect
import math
import re
from collections.abc import Callable, Collection, Mapping
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from botsys.bots.catalog import model_sets, trainers_of
from botsys.bots.changes import check_models
from botsys.bots.definitions import Definition, level_number, plain_name, read_definitions
from botsys.bots.planning import MctsBot, trained_bot
from botsys.bots.trained import TrainedBot
from botsys.bots.weakened import Weakened
from botsys.engine.bot import Bot, RandomBot
from botsys.engine.game import Game, playable
from botsys.engine.spec import GameSpec
from botsys.models.levels import TOP_LEVEL
from botsys.models.levels_file import read_levels
from botsys.models.registry import ModelRegistry, ModelSet
from botsys.support.errors import BotsysError, NotFoundError

_EVERY_GAMES_BOTS = Path(__file__).with_name("bots.toml")
MCTS = Definition(
    about="Monte Carlo tree search with no model; mcts:200 sets the simulations (1,000)",
    strategy="mcts",
)
"""Defined for every game that supports look-ahead."""
LEVEL = Definition(about="~bot, weakened to win N% of an even share, as in level:55", models="bot")
"""~level cannot play without a number, so `Roster.names` leaves it out."""
_NO_PATH = re.compile(r"[\w ,+-]{0,60}|-?\d*\.?\d+(e[+-]?\d+)?")
_FIXED = {"bot", "random"}
"""The standard bots that a game's strategy of the same name does not redefine."""


class Roster:
    """A game's bots. Each set of models is read once, so a roster never mixes two versions."""

    def __init__(
        self, game: GameSpec, registry: ModelRegistry | None = None, bots_file: Path | None = None
    ) -> None:
        self.spec, self.bots_file = game, bots_file
        self.registry = registry or ModelRegistry()
        self.trainers = trainers_of(game)
        self.definitions: dict[str, Definition] = {"level": LEVEL}
        self.sets: dict[str, ModelSet] = {}
        """The loaded sets of models, by name. Add one beforehand to override the published one."""
        self.bots: dict[str, Bot] = {}
        """The bots built so far, by name. A bot that is added here needs no definition."""
        self.used: dict[Path, str] = {}
        """The snapshots that bots were made from, each with the name of the first such bot."""
        self._strategies: dict[str, Bot | Callable[..., Bot]] = {"random": RandomBot}
        if isinstance(game, Game) and game.look_ahead:
            self._strategies["mcts"] = partial(MctsBot, game)
            self.definitions["mcts"] = MCTS
        self._strategies |= game.strategies
        for name, strategy in self._strategies.items():
            if not isinstance(strategy, Bot) and not (_takes(strategy) or _takes(strategy, 1.0)):
                raise BotsysError(
                    f"the strategy {name!r} must be a botsys.Bot or its class; "
                    "for a function of the state, write botsys.RuleBot(function)"
                )
        self._define(_EVERY_GAMES_BOTS)
        standard = {name: self.definitions.get(name) for name in self.definitions.keys() - _FIXED}
        for path in filter(None, (game.bots_file, bots_file)):
            self._define(Path(path))
        for name in game.strategies:
            if self.definitions.get(plain_name(name)) is standard.get(plain_name(name)):
                self.definitions[plain_name(name)] = Definition(strategy=name)

    @property
    def game(self) -> Game:
        """The game with its rules. Raises if botsys has only its spec, and cannot play it."""
        return playable(self.spec)

    def with_rules(self, rules: Mapping[str, Any]) -> "Roster":
        """The same bots and models under a client's house rules, which may not name a path."""
        for name, value in rules.items() if self.spec.constructor_rules else ():
            parts = value if isinstance(value, list) else [value]
            is_harmless = all(_NO_PATH.fullmatch(str(each)) for each in parts)
            if not is_harmless and value != self.spec.constructor_rules.get(name):
                raise BotsysError(f"rules: {name} must be a number, a flag or a few words")
        if (variant := self.spec.with_rules(rules)) is self.spec:
            return self
        return _variant_of(self, variant)

    def names(self) -> list[str]:
        """The bots that can play, without their `~`. One that lacks models or a setting cannot."""
        return [name for name, definition in self.definitions.items() if self._can_play(definition)]

    def quick_rule_bots(self) -> dict[str, Bot]:
        """The rule-based bots that need not first solve the game."""
        bots = {name: self.get(name) for name in self.names() if self.definitions[name].strategy}
        return {name: bot for name, bot in bots.items() if not bot.slow}

    def authors_bots(self) -> dict[str, Bot]:
        """The quick rule bots that the game itself lists in `strategies`."""
        listed = {*map(plain_name, self.spec.strategies)} - {"random"}
        return {name: bot for name, bot in self.quick_rule_bots().items() if name in listed}

    def get(self, spec: str) -> Bot:
        """The bot called `name`, `name:setting` or `name@snapshot`. No spec is ever a path."""
        spec = plain_name(spec)
        if spec in self.bots:
            return self.bots[spec]
        rest, at, snapshot = spec.partition("@")
        name, colon, setting = rest.partition(":")
        if name not in self.definitions:
            known = ", ".join(f"~{name}" for name in self.names())
            raise NotFoundError(f"unknown bot {name!r}; {self.spec.name} has {known}")
        definition = self.definitions[name]
        if definition is LEVEL:
            return self._level(setting, snapshot if at else None)
        if colon if definition.models else at:
            raise NotFoundError(
                f"~{name} takes no {'setting' if definition.models else 'snapshot'}"
            )
        if definition.models:
            bot = self.trained(name, self._models(definition.models, snapshot if at else None))
        else:
            bot = self._rule_based(name, _number(name, setting) if colon else definition.setting)
        # Do not cache `name:setting` or `name@snapshot`: they would pile up in a server.
        if spec == name:
            self.bots[name] = bot
        return bot

    def trained(self, name: str, models: ModelSet) -> Bot:
        """The named bot, playing from these models."""
        definition = self.definitions[name]
        if models.version and models.folder not in self.used:
            check_models(self.spec, models)
            self.used[models.folder] = name
        if definition.has_temperament:
            guard = None if definition.blunders else self.spec
            playing = {t.name for t in self.trainers if t.model_set != "*"} & models.models.keys()
            versions = {models.models[trainer].feature_version for trainer in playing}
            own = next((t for v, t in definition.tuned.items() if v in versions), definition)
            bot = TrainedBot(self.trainers, models, own.lean, own.temperature, guard)
        else:
            bot = trained_bot(self.spec, self.trainers, models, definition.search)
        return _equipped(self._weakened(name, bot, definition.level), definition.loadout)

    def _level(self, setting: str, snapshot: str | None) -> Bot:
        if not setting:
            raise NotFoundError(f"~level needs a setting from 0 to {TOP_LEVEL}, as in level:55")
        try:
            number = level_number(setting)
        except ValueError as error:
            raise NotFoundError(f"~level: {error}") from error
        name = f"level:{number}"
        bot = trained_bot(self.spec, self.trainers, self._models("bot", snapshot), None)
        weakened = self._weakened(name, bot, number)
        return weakened if snapshot else self.bots.setdefault(name, weakened)

    def _weakened(self, name: str, bot: TrainedBot, number: int | None) -> Bot:
        if number is None or number == TOP_LEVEL:
            return bot
        if not (level := read_levels(bot.models.folder).get(number)):
            raise NotFoundError(
                f"~{name} has not been measured for the models in {bot.models.folder}; a run that "
                "finishes does that, and so does `botsys publish --measure-levels`"
            )
        if level.lean:
            bot = TrainedBot(self.trainers, bot.models, level.lean)
        return Weakened(self.spec, bot, level)

    def _define(self, path: Path) -> None:
        for name, definition in read_definitions(path, self.spec.name).items():
            self.definitions[name] = definition
            try:
                self._check(name)
            except BotsysError as error:
                raise BotsysError(f"{path}: {error}") from error

    def _can_play(self, definition: Definition) -> bool:
        if definition is LEVEL:
            return False
        if models := definition.models:
            if not (models in self.sets or self._home(models).published(self.spec.slug, models)):
                return False
            level = definition.level
            return level in (None, TOP_LEVEL) or level in read_levels(
                self._models(models, None).folder
            )
        strategy = self._strategies[str(definition.strategy)]
        return definition.setting is not None or isinstance(strategy, Bot) or _takes(strategy)

    def _check(self, name: str) -> None:
        """Refuse a misspelt definition now, since later it would be ignored or fail in play."""
        definition, game = self.definitions[name], self.spec
        if definition.models is None:
            _require(name, "strategy", definition.strategy, self._strategies)
            if definition.setting is not None:
                self._rule_based(name, definition.setting)
        elif not self.registry.folder(game.slug, definition.models).exists():
            _require(name, "set of models", definition.models, model_sets(game))
        leans = [
            option for each in (definition, *definition.tuned.values()) for option in each.lean
        ]
        for option in leans if game.options else ():
            _require(name, "lean option", option, game.options)

    def _home(self, name: str) -> ModelRegistry:
        """The registry to load a set from: the shipped one, if ours has only other sets."""
        slug, own, shipped = self.spec.slug, self.registry, ModelRegistry()
        is_lacking = not own.versions(slug, name) and own.has_published(slug)
        return shipped if is_lacking and shipped.published(slug, name) else own

    def _models(self, name: str, snapshot: str | None) -> ModelSet:
        if snapshot is not None:
            return self._home(name).load(self.spec.slug, name, snapshot)
        if name not in self.sets:
            self.sets[name] = self._home(name).load(self.spec.slug, name)
        return self.sets[name]

    def _rule_based(self, name: str, setting: float | None) -> Bot:
        definition = self.definitions[name]
        strategy = self._strategies[str(definition.strategy)]
        settings = () if setting is None else (setting,)
        if isinstance(strategy, Bot) and not settings:
            return _equipped(copy.copy(strategy), definition.loadout)  # Other names may share it.
        if isinstance(strategy, Bot) or not _takes(strategy, *settings):
            fault = "takes no setting" if settings else f"needs a setting, as in {name}:3"
            raise NotFoundError(f"~{name} {fault}")
        return _equipped(strategy(*settings), definition.loadout)


@lru_cache(maxsize=32)
def _variant_of(roster: Roster, game: GameSpec) -> Roster:
    variant = Roster(game, roster.registry, roster.bots_file)
    variant.sets = roster.sets
    return variant


def _takes(strategy: Any, *settings: float) -> bool:
    try:
        inspect.signature(strategy).bind(*settings)
    except TypeError:
        return False
    return True


def _require(name: str, what: str, given: str | None, known: Collection[str]) -> None:
    if given not in known:
        raise BotsysError(f"~{name} has the unknown {what} {given!r}; use {', '.join(known)}")


def _equipped(bot: Bot, loadout: Mapping[str, Any]) -> Bot:
    if loadout:
        bot.loadout = loadout
    return bot


def _number(name: str, text: str) -> float:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise NotFoundError(f"~{name}'s setting must be a number, not {text!r}")
    return number
