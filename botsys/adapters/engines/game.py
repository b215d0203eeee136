"""An engine's game as a PlainGame, whose states are handles."""

import random
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from math import nan
from typing import Any, Self, cast

import numpy as np
import orjson
from pydantic import ValidationError

from botsys.adapters.engines.answers import Description, JsonChoice, Opening, opening_of
from botsys.adapters.engines.bots import EngineBot, EngineLookahead
from botsys.adapters.engines.process import Launch
from botsys.adapters.engines.session import Answer, Handle, ask_each, session_of
from botsys.decisions.kinds import Decision
from botsys.encoder.data import NUMBERS, plain
from botsys.engine.play import endless
from botsys.engine.rules import MAX_MOVES, NOT_ASKED, Picker, Setup
from botsys.games.plain import house_rules
from botsys.games.plain.authored import may_look_ahead
from botsys.games.plain.game import PlainGame, told
from botsys.games.plain.position import LazyRandom, Position
from botsys.support.arrays import Ints, Keys, States
from botsys.support.errors import BotsysError, EngineError, explain

_METHODS = {"copy": "clone", "resample": "resample", "load": "from_json", "show": "show"}
"""By the optional calls that they need."""


class EngineGame(PlainGame[Handle]):
    def __init__(
        self, launch: Launch, description: Description, rules: Mapping[str, Any] | None = None
    ) -> None:
        self.launch, self.description, calls = launch, description, description.calls
        self.name, self.version = description.name or launch.file.stem, description.version
        self.players = range(description.players[0], description.players[1] + 1)
        self.usual_players = description.usual_players or self.usual_players
        self.goal, self.teams = description.goal, description.teams
        self.perfect_information = description.perfect_information and "copy" in calls
        self.constructor_rules = {**description.house_rules, **(rules or {})}
        self.strategies = {name: EngineBot(name) for name in description.strategies}
        self._left_out = {method for call, method in _METHODS.items() if call not in calls}
        self._left_out |= {"observe"} if description.view_is_state else set()

    def _remade(self, rules: Mapping[str, Any]) -> Self:
        return type(self)(self.launch, self.description, {**self.constructor_rules, **rules})

    @cached_property
    def _unusual_rules(self) -> dict[str, Any]:
        own, usual = self.constructor_rules.items(), self.description.house_rules
        return {name: house_rules.as_json(value) for name, value in own if value != usual[name]}

    # The rules, for one state at a time.

    def deal(self, loadouts: Sequence[Mapping[str, Any]], rng: random.Random) -> Handle:
        state = Handle(session_of(self.launch))
        state.change("deal", [*map(dict, loadouts)], self.constructor_rules, _seed(rng))
        return state

    def decision(self, state: Any) -> tuple[int, Decision] | None:
        seat, opening = self._asked(self._handle(state).position())
        return opening and (seat, opening.decision)

    def apply(self, state: Handle, action: Any, rng: random.Random) -> None:
        state.change("apply", self._as_sent(state, action), _seed(rng))

    def score(self, state: Handle, seat: int) -> float:
        scores = state.position().get("scores")
        score: float = scores[seat] if type(scores) is list and seat < len(scores) else nan
        return score

    def winners(self, state: Handle) -> Iterable[int] | None:
        return state.position().get("winners")

    def observe(self, state: Handle, seat: int) -> Any:
        return ask_each("observe", "view", [(state, int(seat))])[0]

    def clone(self, state: Handle) -> Handle:
        return state.copy()

    def resample(self, state: Handle, seat: int, rng: random.Random) -> None:
        state.change("resample", int(seat), _seed(rng))

    def show(self, state: Handle, seat: int) -> str:
        if "show" not in self.description.calls:
            return super().show(state, seat)
        return str(ask_each("show", "text", [(state, int(seat))])[0])

    def announce(self, state: Handle, seat: int, action: Any) -> str | None:
        if "announce" not in self.description.calls:
            return None
        call = state, int(seat), self._as_sent(state, action)
        text: str | None = ask_each("announce", "text", [call])[0]
        return text

    def from_json(self, data: Any) -> Handle:
        if "load" not in self.description.calls:
            raise BotsysError(
                f"the engine of {self.name} has no `load`; send a view and a decision"
            )
        try:
            sent = orjson.Fragment(orjson.dumps(data))
        except TypeError as error:
            raise BotsysError(f"give the state of {self.name} as JSON data ({error})") from error
        (state := Handle(session_of(self.launch))).change("load", sent)
        state.position()
        return state

    def action_for(self, state: Any, pick: Picker, players: int | None = None) -> Any:
        return plain(super().action_for(state, pick, players))  # The cached move stays ours.

    def batch_of(self, state: Any, players: int | None = None) -> States:
        state = self._handle(state)
        size = players or state.position().get("players") or self.usual_players
        return super().batch_of(state, self.setup(size).players)

    # The same for many states, in one round trip.

    def start(self, setup: Setup, keys: Keys, loadouts: States) -> States:
        rng, positions = LazyRandom(), []
        for key, own in zip(keys.tolist(), loadouts.tolist(), strict=True):
            rng.key = key
            positions.append(Position(self.deal(own, rng), setup.players))
        self._advance_all(positions)
        return np.fromiter(positions, object)

    def step(self, states: States, choices: Ints, luck: Keys) -> None:
        rows = [row for row, position in enumerate(states) if position.menu]
        options = [choices.item(row, states[row].seat) for row in rows]
        self.take_picks(states[rows].tolist(), options, luck[rows].tolist())

    def take_picks(
        self, positions: Sequence[Position], options: Iterable[int], keys: Iterable[int]
    ) -> None:
        moved = []
        for position, option, key in zip(positions, options, keys, strict=True):
            position.chosen, position.menu = position.decision.next_pick((*position.chosen, option))
            if not position.menu:
                self._send(position, str(key))
                moved.append(position)
        self._advance_all(moved)

    def _advance_all(self, positions: list[Position]) -> None:
        """Go on to the next decisions that offer a choice."""
        for _ in range(MAX_MOVES):
            positions = [each for each in positions if self._ask(each) and not each.menu]
            for position in positions:
                self._send(position, None)
            if not positions:
                return
        raise endless(self)

    def _send(self, position: Position, seed: str | None) -> None:
        """As `_apply`, which would look up the decision and the move again."""
        decision, chosen = position.decision, position.chosen
        if position.story is not None:
            position.story.append(told(position, chosen))
        action = chosen[0] if type(decision) is JsonChoice else decision.action(chosen)
        position.state.change("apply", action, seed)
        position.turn += 1
        position.planner = None

    def _ask(self, position: Position) -> bool:
        seat, opening = self._asked(position.state.position(), position.players)
        if not opening:
            position.topic = NOT_ASKED
            return False
        position.seat, (position.decision, position.chosen, position.menu) = seat, opening
        if opening.menu:
            position.topic = self.topic_of(opening.decision, opening.menu)
        return True

    def scores_at(self, position: Position) -> Sequence[float]:
        scores = position.state.position().get("scores")
        is_whole = type(scores) is list and len(scores) == position.players
        if is_whole and NUMBERS.issuperset(map(type, scores)):
            return cast("list[float]", scores)
        return super().scores_at(position)

    def _observe_all(self, positions: Sequence[Position], seats: Sequence[int]) -> list[Any]:
        pairs = zip(positions, seats, strict=True)
        return ask_each("observe", "view", [(each.state, int(seat)) for each, seat in pairs])

    def with_state(self, p: Position, state: Handle) -> Position:
        """Actions are sent as JSON, so a copy can always take its original's."""
        progress = p.decision, p.chosen, p.menu, p.planner, p.plan
        return Position(state, p.players, p.isolation, p.turn, p.seat, p.topic, *progress)

    @property
    def look_ahead(self) -> EngineLookahead | None:
        return EngineLookahead(self) if may_look_ahead(self) else None

    def _handle(self, state: Any) -> Handle:
        return state if type(state) is Handle else self.from_json(state)

    def _as_sent(self, state: Handle, action: Any) -> Any:
        """A move goes by its index, so that the engine can apply its own object."""
        _, decision = self.decision(state) or (None, None)
        return decision.choices_for(action)[0] if type(decision) is JsonChoice else action

    def _asked(self, said: Answer, players: int | None = None) -> tuple[int, Opening | None]:
        try:
            if (data := said["decision"]) is None:
                return 0, None
            seat, seats = said["seat"], players or self.players[-1]
            if type(seat) is int and 0 <= seat < seats:
                return seat, opening_of(data)
            fault = f"the seat must be a number from 0 to {seats - 1}"
        except KeyError as error:
            fault = f"it has no {error}"
        except ValidationError as error:
            fault = explain(error, "decision")
        except BotsysError as error:
            fault = str(error)
        raise EngineError(
            f"{self.launch.file}: {fault}, in the position {orjson.dumps(said).decode():.300}"
        )


def _seed(rng: random.Random) -> str | None:
    """A key seeds the engine's generator once. In the forced moves that follow, it goes on."""
    if type(rng) is not LazyRandom:
        return str(rng.getrandbits(64))
    key, rng.key = rng.key, None
    return None if key is None else str(key)
