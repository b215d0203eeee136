"""What the calls of a finished game cost.

Each call is judged by the coach's own estimate, for the position and the rivals as they were then.
So a game that was played on the coach's advice has no mistake.
"""

import time
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np
from pydantic import BaseModel, Field

from botsys.engine.bot import Bot
from botsys.engine.game import Game
from botsys.engine.presenter import Company, Happening, Json, as_keys
from botsys.engine.rules import Setup
from botsys.games.bank import rules
from botsys.games.bank.chances import MOST_WORK, Chances, estimate, length_of, playouts_for
from botsys.games.bank.phrases import Call, Reason, facts_of, reasons_for, sentence
from botsys.games.bank.rules import BANKED, CALLER, POT, ROLL, ROUND, ROUNDS, SEALED, TABLE
from botsys.support.arrays import Floats, Ints

MOST_ESTIMATES, MOST_REVIEW_WORK = 100, 30 * MOST_WORK
"""Enough for one person's calls in the usual game."""
MOST_SECONDS = 10
"""A time limit for slow bots. It can shorten the list of calls, but changes no estimate."""
_SNAKE_EYES, _SEVEN = as_keys(0), as_keys(5)

Caller = Literal["person", "bot", "clock"]
_CALLERS: dict[str, Caller] = {"called": "person", "timed-out": "clock"}


class CallMade(NamedTuple):
    seat: int
    state: Ints
    call: Call
    by: Caller
    joined: int
    """The rivals who were in, as far as the seat could see, and banked on the same roll."""
    moment: int
    """The call's index in the game's events. A bot's call has the index of the roll before it."""


class Stint(NamedTuple):
    """The events during which someone had a seat that they have since left."""

    seat: int
    moments: range
    is_a_persons: bool


class ReviewedCall(Chances):
    seat: int
    state: Json = Field(description="What the seat saw")
    call: Call
    by: Caller = Field(description="The clock banks for whoever runs out of time")
    close: bool = Field(description="Neither call is clearly better")
    cost: float = Field(description="The win chance given up; 0 if the call is close")
    rivals: str = Field(description="Whether they had banked, in a sentence")
    reasons: list[Reason] = Field(description="As the coach gives them, for the better call")


class Review(BaseModel):
    estimated: Literal[True] = Field(default=True, description="The chances come from playouts")
    choices: list[int] = Field(description="Each seat's calls, but for rolling on while safe")
    calls: list[ReviewedCall] = Field(description="Those that were checked, the costliest first")


def review(game: Game, setup: Setup, events: Sequence[Happening], company: Company) -> Review:
    """Only people's calls are checked, if they made any."""
    choices = [made for made in calls_made(game, setup, events) if _is_a_choice(made)]
    peoples, stints = [made for made in choices if made.by != "bot"], [*_stints(events)]
    # A table does not keep a bot that has left it, so the calls made beside one cannot be judged.
    lost = {moment for stint in stints if not stint.is_a_persons for moment in stint.moments}
    known = [made for made in peoples or choices if made.moment not in lost]
    calls = [
        _reviewed(game, _company_at(made.moment, stints, company), made)
        for made in _worth_checking(game, company.adviser, known)
    ]
    return Review(
        choices=[sum(made.seat == seat for made in choices) for seat in range(setup.players)],
        calls=sorted(calls, key=lambda call: -call.cost),
    )


def calls_made(game: Game, setup: Setup, events: Sequence[Happening]) -> Iterator[CallMade]:
    """Replay the game to recover each call's state, since events omit the seats' histories."""
    states = game.presenter.start(setup, 0, [{}] * setup.players)
    state, rolls = states[0], [at for at, event in enumerate(events) if event.type == "rolled"]
    for start, stop in pairwise([*rolls, len(events)]):
        shown, then = events[start].state, events[start:stop]
        state[TABLE, [ROUND, ROLL, POT]] = shown["round"], shown["roll"], shown["pot"]
        callers = {
            seat: (_CALLERS[event.type], moment)
            for moment, event in enumerate(then, start)
            if event.type in _CALLERS
            for seat in event.seats
        }
        bankers = [seat for event in then if event.type == "banked" for seat in event.seats]
        choices = np.isin(range(setup.players), bankers).astype(np.int64)[None]
        # Any throw will do that ends the round as the real one did: the next event has the pot.
        luck = _SEVEN if any(event.type == "busted" for event in then) else _SNAKE_EYES
        still_in = np.flatnonzero(state[:TABLE, BANKED] == 0).tolist()
        for seat in still_in:
            state[TABLE, CALLER] = seat
            call: Call = "bank" if seat in bankers else "roll"
            joined = sum(other != seat and not state[other, BANKED] for other in bankers)
            by, moment = callers.get(seat, ("bot", start))
            yield CallMade(seat, state.copy(), call, by, joined, moment)
            if seat == still_in[-1] or not state[TABLE, SEALED]:
                game.step(states, choices, luck)


def _is_a_choice(made: CallMade) -> bool:
    return made.call == "bank" or made.state[TABLE, ROLL] >= made.state[TABLE, rules.SAFE_ROLLS]


def _stints(events: Sequence[Happening]) -> Iterator[Stint]:
    since, people = dict[int, int](), set[int]()
    for moment, event in enumerate(events):
        if event.type == "asked":  # Only people get this event.
            people.update(event.seats)
        elif event.type in ("joined", "replaced"):
            (seat,) = event.seats
            yield Stint(seat, range(since.get(seat, 0), moment), seat in people)
            since[seat] = moment
            people.discard(seat)


def _company_at(moment: int, stints: Sequence[Stint], at_the_end: Company) -> Company:
    people = {stint.seat for stint in stints if moment in stint.moments}
    seats = [None if seat in people else bot for seat, bot in enumerate(at_the_end.seats)]
    return at_the_end._replace(seats=seats)


def _worth_checking(game: Game, adviser: Bot, made: Sequence[CallMade]) -> Iterator[CallMade]:
    """As many as there is time for, the likeliest mistakes first."""
    order = np.argsort(-_doubts(game, adviser, made), kind="stable").tolist() if made else []
    work, deadline = 0, time.monotonic() + MOST_SECONDS
    for row in order[:MOST_ESTIMATES]:
        work += playouts_for(made[row].state) * length_of(made[row].state)
        if work > MOST_REVIEW_WORK or time.monotonic() > deadline:
            return
        yield made[row]


def _doubts(game: Game, bot: Bot, made: Sequence[CallMade]) -> Floats:
    """How often the bot makes the other call, weighted toward the end, where calls count most."""
    states, seats = np.stack([call.state for call in made]), np.array([call.seat for call in made])
    rows, doubts = np.arange(len(made)), np.ones(len(made))
    other, topics = np.array([call.call == "roll" for call in made], int), game.asked(states)
    for topic in rules.BANK_NOW, rules.CONTINUE:
        if len(here := rows[topics[rows, seats] == topic]):
            mixes = bot.probabilities(game.picks(states, topic, here, seats[here]))
            doubts[here] = mixes[np.arange(len(here)), other[here]]
    doubts /= states[:, TABLE, ROUNDS] - states[:, TABLE, ROUND] + 1
    return doubts


def _reviewed(game: Game, company: Company, made: CallMade) -> ReviewedCall:
    chances = estimate(game, company, made.state, made.seat)
    facts, better = facts_of(made.state, made.seat), chances.clearly_better
    return ReviewedCall(
        **dict(chances),
        seat=made.seat,
        state=game.presenter.state(made.state[None]),
        call=made.call,
        by=made.by,
        close=not better,
        cost=chances.win_chances[better or made.call] - chances.win_chances[made.call],
        rivals=sentence("rivals_then", facts | {"joined": made.joined}),
        reasons=reasons_for(better or made.call, facts),
    )
