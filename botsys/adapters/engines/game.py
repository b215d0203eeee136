"""An engine's game, which advances and observes many states in one round trip."""

from collections.abc import Iterable, Sequence
from typing import Any, cast

import numpy as np

from botsys.adapters.engines.answers import JsonChoice
from botsys.adapters.engines.rules import EngineRules
from botsys.adapters.engines.session import Handle, ask_each, session_of, without_collections
from botsys.adapters.plain.authored import may_look_ahead
from botsys.adapters.plain.lockstep import told
from botsys.adapters.plain.lookahead import PlainLookahead
from botsys.adapters.plain.position import LazyRandom, Position
from botsys.decisions.picks import Origin
from botsys.encoder.data import NUMBERS
from botsys.engine.luck import own_keys
from botsys.engine.play import endless
from botsys.engine.rules import MAX_MOVES, NOT_ASKED, Setup
from botsys.support.arrays import Floats, Ints, Keys, States


class EngineGame(EngineRules):
    @without_collections()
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

    @without_collections()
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

    @without_collections()
    def features_seen(self, positions: Sequence[Position], seats: Sequence[int]) -> Floats:
        return super().features_seen(positions, seats)

    def _observe_all(self, positions: Sequence[Position], seats: Sequence[int]) -> list[Any]:
        pairs = zip(positions, seats, strict=True)
        return ask_each("observe", "view", [(each.state, int(seat)) for each, seat in pairs])

    def with_state(self, p: Position, state: Handle) -> Position:
        """Actions are sent as JSON, so a copy can always take its original's."""
        progress = p.decision, p.chosen, p.menu, p.planner, p.plan
        return Position(state, p.players, p.isolation, p.turn, p.seat, p.topic, *progress)

    @property
    def look_ahead(self) -> "EngineLookahead | None":
        return EngineLookahead(self) if may_look_ahead(self) else None


class EngineLookahead(PlainLookahead):
    _game: EngineGame
    holds_luck = False

    @without_collections()
    def determinized(self, origin: Origin) -> tuple[list[Position], list[int]]:
        """With the very seeds that a game in Python is dealt again by."""
        positions, keys = self.positions(origin.states[origin.rows]), own_keys(origin).tolist()
        for place, seat in enumerate(() if self.is_open else origin.seats.tolist()):
            self._rng.key = keys[place] + 1
            positions[place] = self.determinize(positions[place], seat, self._rng)
        return positions, keys

    @without_collections()
    def children(
        self, positions: Sequence[Position], options: Sequence[int], keys: Sequence[int]
    ) -> list[Position]:
        with_state = self._game.with_state
        children = [with_state(position, position.state.copy()) for position in positions]
        self._game.take_picks(children, options, keys)
        return children

    def cpu_seconds(self) -> float:
        return super().cpu_seconds() + session_of(self._game.launch).process.cpu_seconds()

    def advance(self, position: Position, option: int, key: int) -> bool:
        has_moved = super().advance(position, option, key)
        return has_moved and position.state.position().get("drew") is not False
