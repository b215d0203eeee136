"""What the calls of a finished game cost: exactly where BANK is solved, and else by playouts."""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple, cast

import numpy as np
from pydantic import BaseModel, Field

from botsys.engine.bot import Bot
from botsys.engine.game import Game
from botsys.engine.luck import derive_seed
from botsys.engine.presenter import Company, Happening, Json
from botsys.engine.rules import Setup
from botsys.games.bank.chances import MOST_WORK, Chances, estimate, length_of, playouts_for
from botsys.games.bank.house_rules import HouseRules
from botsys.games.bank.phrases import Call, Reason, facts_of, reasons_for, sentence
from botsys.games.bank.request import BankState, restore
from botsys.games.bank.rules import BANK_NOW, CONTINUE, ROUND, ROUNDS, TABLE
from botsys.games.bank.solver.review import call_values
from botsys.games.bank.view import observe
from botsys.support.arrays import Floats, Ints

SOLVER_ROUNDING = 0.002
MOST_ESTIMATES, MOST_REVIEW_WORK = 100, 30 * MOST_WORK
"""Enough for one person's calls in the usual game."""
MOST_SECONDS = 10
"""For bots that are slow to play out. It can shorten the list, but changes no estimate."""

Caller = Literal["person", "bot", "clock"]
_CALLERS: dict[str, Caller] = {"called": "person", "timed-out": "clock"}


class CallMade(NamedTuple):
    seat: int
    state: Json
    call: Call
    by: Caller
    joined: int
    """The rivals who were in, as far as the seat could see, and banked on the same roll."""


class ReviewedCall(BaseModel):
    seat: int
    state: Json = Field(description="What the seat saw")
    call: Call
    by: Caller = Field(description="The clock banks for whoever runs out of time")
    win_chances: dict[str, float] = Field(description="After each call")
    margin: float = Field(description="How far luck or rounding may have moved the gap in those")
    close: bool = Field(description="Neither call is clearly better")
    cost: float = Field(description="The win chance given up; 0 for an estimate that is close")
    rivals: str = Field(description="Whether they had banked, in a sentence")
    reasons: list[Reason] = Field(description="As the coach gives them, for the better call")


class Review(BaseModel):
    estimated: bool = Field(description="By playouts, and not against perfect play")
    choices: list[int] = Field(description="Each seat's calls, but for rolling on while safe")
    calls: list[ReviewedCall] = Field(description="The costliest first. Estimates cover only some")


def review(
    game: Game, setup: Setup, events: Sequence[Happening], company: Callable[[], Company]
) -> Review:
    rules = HouseRules.model_validate(setup.rules)
    is_solved = setup.players == 2 and rules.calls == "sealed"
    made = [*calls_made(events, rules)]
    choices = [m for m in made if m.call == "bank" or m.state["roll"] >= rules.safe_rolls]
    valued = _solved(made, rules) if is_solved else _estimated(game, company(), choices, rules)
    calls = [_reviewed(call, chances, rules, is_solved) for call, chances in valued]
    return Review(
        estimated=not is_solved,
        choices=[sum(call.seat == seat for call in choices) for seat in range(setup.players)],
        calls=sorted(calls, key=lambda call: -call.cost),
    )


def calls_made(events: Sequence[Happening], rules: HouseRules) -> Iterator[CallMade]:
    """After each roll, whoever was in either banked or rolled on."""
    rolls = [at for at, event in enumerate(events) if event.type == "rolled"]
    for start, stop in zip(rolls, [*rolls[1:], None], strict=False):
        state, then = events[start].state, events[start:stop]
        callers = {seat: _CALLERS[e.type] for e in then if e.type in _CALLERS for seat in e.seats}
        banks = {seat: e.state for e in then if e.type == "banked" for seat in e.seats}
        for seat in [n for n, player in enumerate(state["players"]) if not player["banked"]]:
            joined = sum(n != seat and not state["players"][n]["banked"] for n in banks)
            call: Call = "bank" if seat in banks else "roll"
            yield CallMade(seat, state, call, callers.get(seat, "bot"), joined)
            if rules.calls == "seat-order":
                state = banks.get(seat, state)


def _solved(made: Sequence[CallMade], rules: HouseRules) -> Iterator[tuple[CallMade, Chances]]:
    if not made:
        return
    states, seats = _positions(made, rules)
    values = call_values(observe(states, np.arange(len(made)), seats)).tolist()
    for call, (roll, bank) in zip(made, values, strict=True):
        yield call, Chances(roll, bank, SOLVER_ROUNDING)


def _estimated(
    game: Game, company: Company, made: Sequence[CallMade], rules: HouseRules
) -> Iterator[tuple[CallMade, Chances]]:
    """As many as there is time for, the likeliest mistakes first. Only people's, if any."""
    made = [call for call in made if call.by != "bot"] or made
    if not made:
        return
    states, seats = _positions(made, rules)
    order = np.argsort(-_doubts(game, company.adviser, made, states, seats), kind="stable")
    work, deadline = 0, time.monotonic() + MOST_SECONDS
    for row in order[:MOST_ESTIMATES].tolist():
        work += playouts_for(states[row]) * length_of(states[row])
        if work > MOST_REVIEW_WORK or time.monotonic() > deadline:
            return
        seed = derive_seed("review", row)
        yield made[row], estimate(game, company, states[row], made[row].seat, seed)


def _doubts(game: Game, bot: Bot, made: Sequence[CallMade], states: Ints, seats: Ints) -> Floats:
    """How often the bot makes the other call, weighted toward the end, where calls count most."""
    rows, doubts = np.arange(len(made)), np.ones(len(made))
    other, topics = np.array([call.call == "roll" for call in made], int), game.asked(states)
    for topic in BANK_NOW, CONTINUE:
        if len(here := rows[topics[rows, seats] == topic]):
            mixes = bot.probabilities(game.picks(states, topic, here, seats[here]))
            doubts[here] = mixes[np.arange(len(here)), other[here]]
    doubts /= states[:, TABLE, ROUNDS] - states[:, TABLE, ROUND] + 1
    return doubts


def _positions(made: Sequence[CallMade], rules: HouseRules) -> tuple[Ints, Ints]:
    described = [cast(BankState, {**call.state, "seat": call.seat}) for call in made]
    (restored,) = restore(described, rules)
    return restored.states, restored.seats


def _reviewed(made: CallMade, chances: Chances, rules: HouseRules, is_solved: bool) -> ReviewedCall:
    facts = facts_of(made.state, made.seat, rules.safe_rolls) | {"joined": made.joined}
    after, better = {"roll": chances.roll, "bank": chances.bank}, chances.clearly_better
    if is_solved and abs(chances.bank - chances.roll) > chances.margin:
        better = chances.better
    return ReviewedCall(
        seat=made.seat,
        state=made.state,
        call=made.call,
        by=made.by,
        win_chances=after,
        margin=chances.margin,
        close=not better,
        cost=max(after.values()) - after[made.call] if better or is_solved else 0,
        rivals=sentence("rivals_then", facts),
        reasons=reasons_for(better or made.call, facts),
    )
