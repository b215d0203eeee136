"""An engine's rules as a PlainGame's, whose states are handles."""

import random
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from math import nan
from typing import Any, Self

import orjson
from pydantic import ValidationError

from botsys.adapters.engines.answers import Description, JsonChoice, Opening, opening_of
from botsys.adapters.engines.process import Launch
from botsys.adapters.engines.rule_bot import EngineBot
from botsys.adapters.engines.session import Answer, Handle, ask_each, session_of
from botsys.adapters.plain import house_rules
from botsys.adapters.plain.game import PlainGame
from botsys.adapters.plain.position import LazyRandom
from botsys.decisions.kinds import Decision
from botsys.encoder.data import plain
from botsys.engine.rules import Picker
from botsys.support.arrays import States
from botsys.support.authors import EngineError
from botsys.support.errors import BotsysError, explain

_METHODS = {"copy": "clone", "resample": "resample", "load": "from_json", "show": "show"}
"""By the optional calls that they need."""


class EngineRules(PlainGame[Handle]):
    def __init__(
        self, launch: Launch, description: Description, rules: Mapping[str, Any] | None = None
    ) -> None:
        self.launch, self.description, calls = launch, description, description.calls
        self.name, self.version = description.name or launch.file.stem, description.version
        self.players = range(description.players[0], description.players[1] + 1)
        self.usual_players = description.usual_players or self.usual_players
        self.rules_text = description.rules_text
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

    def show(self, state: Handle, seat: int) -> Any:
        if "show" not in self.description.calls:
            return super().show(state, seat)
        return ask_each("show", "view", [(state, int(seat))])[0]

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
