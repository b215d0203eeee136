"""A bot from a plain function of a PlainGame's own state."""

import random
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from botsys.adapters.plain.position import LazyRandom, Position
from botsys.decisions.kinds import Chosen, Decision
from botsys.decisions.picks import Picks
from botsys.decisions.subsets import WholeSubset
from botsys.engine.bot import Bot
from botsys.engine.luck import own_keys
from botsys.support.arrays import Floats
from botsys.support.errors import BotsysError


class RuleBot(Bot):
    """Plays by `choose(state, seat, decision, rng)`, which returns what `apply` takes.

    It is called once for each decision, and must change nothing.
    """

    reads_features = False

    def __init__(self, choose: Callable[[Any, int, Decision, random.Random], Any]) -> None:
        if not callable(choose):
            raise BotsysError(f"RuleBot takes a function, not {choose!r}")
        self.choose = choose

    def probabilities(self, picks: Picks) -> Floats:
        chances = self.advice(picks)
        if not chances.any(axis=1).all():
            raise BotsysError("a RuleBot cannot finish a decision that another bot began")
        return chances

    def advice(self, picks: Picks) -> Floats:
        origin = picks.origin
        if origin is None or not isinstance(origin.states[0], Position):
            raise BotsysError(
                "a RuleBot reads a PlainGame's own state, and cannot answer from features alone; "
                "ask it with `load_bot(...).act(state)`"
            )
        positions = origin.states[origin.rows].tolist()
        # A decision of several picks is asked several times, and follows one plan.
        new = [at for at, position in enumerate(positions) if position.planner is not self]
        plans = self.plans([positions[at] for at in new], own_keys(origin)[new].tolist())
        for at, plan in zip(new, plans, strict=True):
            positions[at].planner, positions[at].plan = self, plan
        chances = np.zeros((len(picks), picks.legal.shape[1]))
        for pick, position in enumerate(positions):
            if position.plan[: (made := len(position.chosen))] == position.chosen:
                chances[pick, position.plan[made]] = 1
        return chances

    def plans(self, positions: Sequence[Position], keys: Sequence[int]) -> list[Chosen]:
        """All the picks of each position's decision."""
        rng = LazyRandom()
        return [self._plan(each, rng, key) for each, key in zip(positions, keys, strict=True)]

    def _plan(self, position: Position, rng: LazyRandom, key: int) -> Chosen:
        rng.key = key
        decision: Decision = position.decision
        asked = decision.subset if isinstance(decision, WholeSubset) else decision
        arguments = position.state, position.seat, asked, rng
        if any(position.isolation):  # If the rules use global luck or print, so may their bots.
            action = position.isolation.call(rng.getrandbits(64), self.choose, *arguments)
        else:
            action = self.choose(*arguments)
        try:
            return decision.choices_for(action)
        except BotsysError as error:
            code = getattr(self.choose, "__code__", None)
            place = f"{code.co_filename}, line {code.co_firstlineno}" if code else self.choose
            raise BotsysError(f"the rule bot at {place}: {error}") from error
