"""What each call of a finished heads-up game cost against perfect play."""

from itertools import pairwise
from typing import cast

import numpy as np
from pydantic import BaseModel, Field

from botsys.games.bank.game import OPTIONS
from botsys.games.bank.request import BankState, restore
from botsys.games.bank.solver.review import call_values
from botsys.games.bank.view import observe
from botsys.tables.errors import ConflictError
from botsys.tables.schemas import Call, Position, Record


class ReviewedCall(BaseModel):
    seat: int
    state: Position
    call: Call
    win_chances: dict[str, float] = Field(description="After each call, if all else is perfect")
    cost: float = Field(description="The win chance that the call gave up")


class Review(BaseModel):
    calls: list[ReviewedCall] = Field(description="The costliest first")


def review(record: Record) -> Review:
    table = record.table
    if table.status != "finished" or len(table.seats) != 2 or table.rules.calls != "sealed":
        raise ConflictError("a review needs a finished game of two seats with sealed calls")
    made = calls_made(record)
    if not made:
        return Review(calls=[])
    described = [cast(BankState, {**state.model_dump(), "seat": seat}) for seat, state, _ in made]
    (restored,) = restore(described, table.rules)
    values = call_values(observe(restored.states, np.arange(len(made)), restored.seats))
    calls = []
    for (seat, state, call), row in zip(made, values.tolist(), strict=True):
        chances = dict(zip(OPTIONS, row, strict=True))
        cost = max(row) - chances[call]
        calls.append(
            ReviewedCall(seat=seat, state=state, call=call, win_chances=chances, cost=cost)
        )
    return Review(calls=sorted(calls, key=lambda call: -call.cost))


def calls_made(record: Record) -> list[tuple[int, Position, Call]]:
    """After each roll, whoever was in either banked or rolled on."""
    told = [event for event in record.events if event.type in ("rolled", "banked", "finished")]
    return [
        (seat, roll.state, "bank" if then.type == "banked" and seat in then.seats else "roll")
        for roll, then in pairwise(told)
        if roll.type == "rolled"
        for seat, player in enumerate(roll.state.players)
        if not player.banked
    ]
