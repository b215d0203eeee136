"""How bots try moves out in a PlainGame."""

import random
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from botsys.adapters.plain.authored import defines, state_after
from botsys.adapters.plain.generators import generators_in, holds_generators, reseed
from botsys.adapters.plain.lockstep import LockstepRules
from botsys.adapters.plain.position import LazyRandom, Position
from botsys.decisions.described import describe
from botsys.encoder.data import plain
from botsys.engine.lookahead import OVER, Lookahead
from botsys.engine.rules import MAX_MOVES
from botsys.support.arrays import Floats, States


class PlainLookahead(Lookahead[Position]):
    def __init__(self, game: LockstepRules[Any]) -> None:
        self._game, self._rng, self.is_open = game, LazyRandom(), bool(game.perfect_information)
        self.top_score_wins = not defines(game, "winners")

    @cached_property
    def holds_luck(self) -> bool:  # type: ignore[override]
        return holds_generators(self._game)

    def positions(self, states: States) -> list[Position]:
        return [*states]

    def batch(self, positions: Sequence[Position]) -> States:
        return np.fromiter(positions, object, len(positions))

    def determinize(self, position: Position, seat: int, rng: random.Random) -> Position:
        state = self._game.clone(position.state)
        for generator in generators_in(state, self._game) if self.holds_luck else ():
            reseed(generator, rng.getrandbits(32))
        if not self.is_open:
            state = state_after("resample", self._game.resample(state, seat, rng), state)
        return self._game.with_state(position, state)

    def mover(self, position: Position) -> int:
        return position.seat if position.menu else OVER

    def topic(self, position: Position) -> int:
        return position.topic

    def options(self, position: Position) -> Sequence[int]:
        return range(len(self.names(position)))

    def names(self, position: Position) -> Sequence[str]:
        return position.menu.options if position.menu else ()

    def question(self, position: Position) -> dict[str, object]:
        seat, decision = self._game.decision(position.state) or (None, None)
        fields = describe(decision) if decision else {}
        return {
            "the seat to move": seat,
            "the decision": repr(fields),
            "what `show` says": plain(self._game.show(position.state, position.seat)),
        }

    def child(self, position: Position, option: int, key: int) -> Position:
        child = self._game.with_state(position, self._game.clone(position.state))
        self.advance(child, option, key)
        return child

    def advance(self, position: Position, option: int, key: int) -> bool:
        self._rng.key = key
        self._game.take_pick(position, option, self._rng)
        return self._rng.key is None or self.holds_luck

    def rollout(self, position: Position, rng: random.Random) -> None:
        take_pick, fraction = self._game.take_pick, rng.random
        for _ in range(self._game.most_picks or MAX_MOVES):
            if not (menu := position.menu):
                break
            take_pick(position, int(fraction() * len(menu.options)), rng)

    def scores(self, position: Position) -> Sequence[float]:
        return self._game.scores_at(position)

    def views(self, positions: Sequence[Position], seats: Sequence[int]) -> Floats:
        return self._game.features_seen(positions, seats)
