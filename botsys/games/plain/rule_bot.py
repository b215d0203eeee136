"""A bot from a plain function of a PlainGame's own state."""

import random
from collections.abc import Callable
from typing import Any

import numpy as np

from botsys.decisions.kinds import Chosen, Decision
from botsys.decisions.picks import Picks
from botsys.engine.bot import Bot
from botsys.engine.luck import own_keys
from botsys.games.plain.position import LazyRandom, Position
from botsys.support.arrays import Floats
from botsys.support.errors import BotsysError


class RuleBot(Bot):
    """Plays by `choose(state, seat, decision, rng)`, which returns what `apply` takes.

    It is called once for each decision, and must change nothing.
    """

    def __init__(self, choose: Callable[[Any, int, Decision, random.Random], Any]) -> None:
        if not callable(choose):
            raise BotsysError(f"RuleBot takes a function, not {choose!r}")
        self.choose = choose

    def probabilities(self, picks: Picks) -> Floats:
        origin = picks.origin
        if origin is None or not isinstance(origin.states[0], Position):
            raise BotsysError(
                "a RuleBot reads a PlainGame's own state, and cannot answer from features alone; "
                "ask it with `load_bot(...).act(state)`"
            )
        rng, choices = LazyRandom(), []
        for position, key in zip(
            origin.states[origin.rows], own_keys(origin).tolist(), strict=True
        ):
            made = len(position.chosen)
            # A decision of several picks is asked several times, and follows one plan.
            if position.planner is not self:
                rng.key = key
                position.planner, position.plan = self, self._plan(position, rng)
            if position.plan[:made] != position.chosen:
                raise BotsysError("a RuleBot cannot finish a decision that another bot began")
            choices.append(position.plan[made])
        chances = np.zeros((len(picks), picks.legal.shape[1]))
        chances[np.arange(len(picks)), choices] = 1
        return chances

    def _plan(self, position: Position, rng: random.Random) -> Chosen:
        decision: Decision = position.decision
        arguments = position.state, position.seat, decision, rng
        if any(position.isolation):  # An engine's own bots have the habits of its rules.
            action = position.isolation.call(rng.getrandbits(64), self.choose, *arguments)
        else:
            action = self.choose(*arguments)
        try:
            return decision.choices_for(action)
        except BotsysError as error:
            code = getattr(self.choose, "__code__", None)
            place = f"{code.co_filename}, line {code.co_firstlineno}" if code else self.choose
            raise BotsysError(f"the rule bot at {place}: {error}") from error
