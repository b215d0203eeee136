"""What each call of a finished heads-up game cost against perfect play."""

from collections.abc import Sequence
from itertools import pairwise
from typing import cast

import numpy as np
from pydantic import BaseModel, Field

from botsys.engine.presenter import Happening, Json
from botsys.engine.rules import Setup
from botsys.games.bank.coach import Call
from botsys.games.bank.house_rules import HouseRules
from botsys.games.bank.request import BankState, restore
from botsys.games.bank.solver.review import call_values
from botsys.games.bank.view import observe
from botsys.support.errors import BotsysError


class ReviewedCall(BaseModel):
    seat: int
    state: Json
    call: Call
    win_chances: dict[str, float] = Field(description="After each call, if all else is perfect")
    cost: float = Field(description="The win chance that the call gave up")


class Review(BaseModel):
    calls: list[ReviewedCall] = Field(description="The costliest first")


def review(setup: Setup, events: Sequence[Happening]) -> Review:
    rules = HouseRules.model_validate(setup.rules)
    if setup.players != 2 or rules.calls != "sealed":
        raise BotsysError("a review needs a game of two seats with sealed calls")
    made = calls_made(events)
    if not made:
        return Review(calls=[])
    described = [cast(BankState, {**state, "seat": seat}) for seat, state, _ in made]
    (restored,) = restore(described, rules)
    values = call_values(observe(restored.states, np.arange(len(made)), restored.seats))
    calls = []
    for (seat, state, call), (roll, bank) in zip(made, values.tolist(), strict=True):
        chances = {"roll": roll, "bank": bank}
        cost = max(roll, bank) - chances[call]
        calls.append(
            ReviewedCall(seat=seat, state=state, call=call, win_chances=chances, cost=cost)
        )
    return Review(calls=sorted(calls, key=lambda call: -call.cost))


def calls_made(events: Sequence[Happening]) -> list[tuple[int, Json, Call]]:
    """After each roll, whoever was in either banked or rolled on."""
    told = [event for event in events if event.type in ("rolled", "banked", "finished")]
    return [
        (seat, roll.state, "bank" if then.type == "banked" and seat in then.seats else "roll")
        for roll, then in pairwise(told)
        if roll.type == "rolled"
        for seat, player in enumerate(roll.state["players"])
        if not player["banked"]
    ]
