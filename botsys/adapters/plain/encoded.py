"""An author's rules as bots see them: as features, topics and trainers, under some house rules."""

import inspect
import json
from collections.abc import Mapping, Sequence
from copy import copy
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np

from botsys.adapters.plain import house_rules
from botsys.adapters.plain.authored import AuthoredRules, State
from botsys.adapters.plain.position import Position
from botsys.adapters.plain.reading import DefaultTrainer, GameReading, read_game
from botsys.bots.catalog import declared_trainers, trainers_of
from botsys.bots.trained import route
from botsys.decisions.choice import Choice, EncodedChoice
from botsys.decisions.described import ViewState
from botsys.decisions.kinds import Decision
from botsys.decisions.picks import Menu, Picks, Topic
from botsys.encoder.choices import MoveEncoder
from botsys.encoder.data import plain
from botsys.encoder.views import ViewEncoder
from botsys.engine.game import Game
from botsys.engine.rules import Setup
from botsys.engine.spec import Board
from botsys.learning.trainer import Trainer
from botsys.support.arrays import Floats, Ints
from botsys.support.authors import placing_errors
from botsys.support.errors import BotsysError

MOST_ROUTES, MOST_VARIANTS = 1000, 32
_UNTRAINED = Topic("untrained", "candidate")


class EncodedRules(AuthoredRules[State], Game):
    """Everything here is computed lazily, so a subclass need not call `super().__init__`."""

    _arguments: tuple[tuple[Any, ...], dict[str, Any]]

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        # Games hash and compare by identity, even if a subclass is a dataclass.
        cls.__hash__, cls.__eq__ = object.__hash__, object.__eq__  # type: ignore[method-assign]
        game = super().__new__(cls)
        game._arguments = args, kwargs
        return game

    def __init__(self) -> None:
        pass

    @cached_property
    def usual_players(self) -> int:  # type: ignore[override]
        return Game.usual_players if Game.usual_players in self._sizes() else self.players[0]

    @cached_property
    def constructor_rules(self) -> Mapping[str, Any]:  # type: ignore[override]
        return house_rules.keywords_of(type(self), *self._arguments)

    def with_rules(self, rules: Mapping[str, Any] | None) -> Self:
        own = self.constructor_rules
        asked = house_rules.checked(self.name, own, rules or {})
        if not (changed := {name: value for name, value in asked.items() if value != own[name]}):
            return self
        as_json = {name: house_rules.as_json(changed[name]) for name in sorted(changed)}
        variant: Self = _variant(self, json.dumps(as_json))
        return variant

    def _remade(self, rules: Mapping[str, Any]) -> Self:
        cls, (args, kwargs) = type(self), self._arguments
        bound = inspect.signature(cls.__init__).bind(None, *args, **kwargs)
        bound.arguments |= rules
        return cls(*bound.args[1:], **bound.kwargs)

    def setup(
        self,
        players: int | None = None,
        rounds: int | None = None,
        rules: Mapping[str, Any] | None = None,
    ) -> Setup:
        if self.with_rules(rules) is not self:
            own = ", ".join(f"{name}={value}" for name, value in self.constructor_rules.items())
            raise BotsysError(f"{self.name} was made with {own}; give the others as --rule")
        return Setup(super().setup(players, rounds).players, None, self._unusual_rules)

    @cached_property
    def _unusual_rules(self) -> dict[str, Any]:
        return house_rules.unusual(type(self), self.constructor_rules)

    @cached_property
    def bots_reading(self) -> GameReading:
        def declared(view: ViewEncoder) -> list[Trainer]:
            reader = copy(self)
            vars(reader).update(features=view.features, board_layouts=(), record_layouts=())
            return declared_trainers(reader)

        if self.usual_players not in self._sizes():
            self.usual_players = self.players[0]
        sizes = [*dict.fromkeys([self.usual_players, self.players[0], self.players[-1]])]
        reading = placing_errors(read_game)(self, sizes, declared, is_made=bool(self.trainers))
        reading.isolation.install(self)
        return reading

    @cached_property
    def features(self) -> tuple[str, ...]:  # type: ignore[override]
        return self.bots_reading.view.features

    @cached_property
    def board_layouts(self) -> Sequence[Board]:  # type: ignore[override]
        return [Board(*each) for each in self.bots_reading.view.boards]

    @cached_property
    def record_layouts(self) -> Sequence[Ints]:  # type: ignore[override]
        return self.bots_reading.view.records

    @cached_property
    def default_trainers(self) -> Sequence[DefaultTrainer]:  # type: ignore[override]
        return self.bots_reading.trainers

    @cached_property
    def topics(self) -> Sequence[Topic]:  # type: ignore[override]
        """A topic for each trainer, since a game's own may be countless: "Pay 3?", "Pay 4?", ..."""
        own = self._trainers
        topics = (Topic(t.decision or t.kind, t.kind, t.phase or "", t.phrase or "") for t in own)
        return *topics, _UNTRAINED

    def topic_of(self, decision: Decision, menu: Menu) -> int:
        key, trainers = (
            (decision.name, decision.kind, decision.phase, decision.text),
            self._trainers,
        )
        if (topic := self._routes.get(key)) is None:
            trainer = route(trainers, decision.topic)
            topic = trainers.index(trainer) if trainer else len(trainers)
            if len(self._routes) < MOST_ROUTES:
                self._routes[key] = topic
        if menu.rows and topic < len(trainers):
            about = self.topics[topic]._replace(name=decision.name)
            trainers[topic].check_columns(about, len(menu.rows[0]))
        return topic

    def features_seen(self, positions: Sequence[Position], seats: Sequence[int]) -> Floats:
        return self.bots_reading.view.rows(*self._views(positions, seats))

    def picks_at(self, positions: Sequence[Position], topic: int) -> Picks:
        views, viewers = self._views(positions, [position.seat for position in positions])
        seen, menus = (
            self.bots_reading.view.rows(views, viewers),
            [p.menu for p in positions if p.menu],
        )
        if topic == len(self._trainers):  # Decisions with no trainer: no model needs their rows.
            return Picks.of(positions[0].decision.topic, seen, [Menu(m.options) for m in menus])
        picks = Picks.of(self.topics[topic], seen, menus)
        if encoder := self.move_encoders.get(topic):
            rows = encoder.rows([p.decision.as_data for p in positions], views, viewers)
            picks.candidates = np.zeros((*picks.legal.shape, rows.shape[1]))
            picks.candidates[picks.legal] = rows
        return picks

    def encode_request(self, state: ViewState) -> tuple[list[float], Decision]:
        view, decision = self.bots_reading.view, state.decision.decision()
        players, seat = self.setup(state.num_players).players, state.seat or 0
        if seat >= players or (state.seat is None and view.seats):
            raise BotsysError(f"seat: give the seat that is to decide, from 0 to {players - 1}")
        views, viewers = [plain(state.view, typed=True)], np.array([[seat, players]])
        view.check(views[0])
        if isinstance(decision, Choice) and (
            encoder := self.move_encoders.get(self.topic_of(decision, Menu(())))
        ):
            moves = decision.as_data
            menu = Menu(encoder.names_from_json(moves), encoder.rows([moves], views, viewers))
            routing = {"phase": decision.phase, "text": decision.text}
            decision = EncodedChoice(decision.name, decision.moves, menu, **routing)
        return view.rows(views, viewers)[0].tolist(), decision

    def _views(self, positions: Sequence[Position], seats: Sequence[int]) -> tuple[list[Any], Ints]:
        viewers = np.array([seats, [position.players for position in positions]]).T
        return self._observe_all(positions, seats), viewers

    def _observe_all(self, positions: Sequence[Position], seats: Sequence[int]) -> list[Any]:
        observe, pairs = self.observe, zip(positions, seats, strict=True)
        return [observe(position.state, seat) for position, seat in pairs]

    def _sizes(self) -> range:
        if not isinstance(self.players, range) or not self.players:
            raise BotsysError("`players` must be a range, such as range(2, 5) for two to four")
        return self.players

    @cached_property
    def _trainers(self) -> list[Trainer]:
        return trainers_of(self, "bot")

    @cached_property
    def move_encoders(self) -> dict[int, MoveEncoder]:
        """By topic."""
        by_name = {each.name: each.moves for each in self.default_trainers}
        found = ((topic, by_name.get(each.name)) for topic, each in enumerate(self._trainers))
        return {topic: encoder for topic, encoder in found if encoder}

    @cached_property
    def _routes(self) -> dict[tuple[str, ...], int]:
        return {}


@lru_cache(maxsize=MOST_VARIANTS)
def _variant(game: EncodedRules[Any], changes: str) -> Any:
    rules = house_rules.checked(game.name, game.constructor_rules, json.loads(changes))
    return placing_errors(game._remade)(rules)
