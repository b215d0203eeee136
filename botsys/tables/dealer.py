"""Run one table: seat people, take their calls, ask the bots and throw the dice.

The rules are the game's own. This only waits for people, and tells what happened as events.
"""

import hashlib
import secrets
import time
from collections.abc import Mapping
from typing import Any

import numpy as np
from pydantic import BaseModel

from botsys.decisions.picks import Picks
from botsys.engine.bot import Bot
from botsys.engine.rules import NOT_ASKED
from botsys.games.bank import rules
from botsys.games.bank.game import OPTIONS, Bank
from botsys.support.arrays import States
from botsys.tables.errors import ConflictError, NotSeatedError
from botsys.tables.schemas import (
    Call,
    EventType,
    Move,
    Position,
    Standing,
    Table,
    TableEvent,
    Ticket,
)

BANK = Bank()
FALLBACK: Call = "bank"
"""The call of whoever misses the deadline. Rolling would have the table wait for them again."""

_chance = secrets.SystemRandom()


class Temperament(BaseModel):
    lean: dict[str, float]
    temperature: float


class SavedTable(BaseModel):
    """A table with what clients must not see. The mappings are by seat."""

    table: Table
    cells: list[list[int]]
    """The game as the rules hold it."""
    temperaments: dict[int, Temperament]
    token_hashes: dict[int, str] = {}
    moves: dict[int, Move] = {}
    """Each person's latest."""

    @property
    def states(self) -> States:
        return np.array([self.cells], np.int64)

    def seat_of(self, token: str) -> int:
        for seat, token_hash in self.token_hashes.items():
            if secrets.compare_digest(token_hash, _hash(token)):
                return seat
        raise NotSeatedError("this token belongs to no seat at this table")


class Dealer:
    """Changes `saved` in place, and gathers the `events` that tell of each change."""

    def __init__(self, saved: SavedTable, bots: Mapping[int, Bot]) -> None:
        self.saved, self.table, self.bots = saved, saved.table, bots
        self.events: list[TableEvent] = []

    def seat(self, name: str, seat: int | None = None) -> Ticket:
        """Give a person this seat, or else the first open one."""
        if seat is None:
            seat = self._open_seat()
        if seat is None:
            raise ConflictError("every seat at this table is taken")
        ticket = Ticket(seat=seat, token=secrets.token_urlsafe(24))
        self.table.seats[seat].name = name
        self.saved.token_hashes[seat] = _hash(ticket.token)
        self._tell("joined", [seat], name=name)
        self.start_if_full()
        return ticket

    def start_if_full(self) -> None:
        if self.table.status == "waiting" and self._open_seat() is None:
            self.table.status = "playing"
            self._play_on()

    def move(self, seat: int, move: Move) -> None:
        table = self.table
        if self.saved.moves.get(seat) == move:
            return
        if table.status != "playing":
            raise ConflictError(f"this table is {table.status}, not playing")
        if move.turn != table.turn:
            raise ConflictError(f"this is turn {table.turn}, not turn {move.turn}")
        if seat not in table.waiting_for:
            raise ConflictError(f"seat {seat} has no call left to make on turn {table.turn}")
        self.saved.moves[seat] = move
        table.waiting_for.remove(seat)
        self._tell("called", [seat])
        self._play_on()

    def enforce_deadline(self) -> None:
        if overdue(self.table):
            late, self.table.waiting_for = self.table.waiting_for, []
            self.saved.moves |= dict.fromkeys(late, Move(turn=self.table.turn, call=FALLBACK))
            self._tell("timed-out", late)
            self._play_on()

    def _open_seat(self) -> int | None:
        return next((n for n, seat in enumerate(self.table.seats) if seat.name is None), None)

    def _play_on(self) -> None:
        """Play until a person must call, or to the end."""
        table, states = self.table, self.saved.states
        while table.status == "playing" and not table.waiting_for:
            self._step(states)
            table.deadline = None
            if BANK.over(states)[0]:
                table.status = "finished"
                table.winners = np.flatnonzero(BANK.win_shares(states)[0]).tolist()
                self._tell("finished", table.winners)
            elif people := [seat for seat in _asked(states) if seat not in self.bots]:
                table.turn, table.waiting_for = table.turn + 1, people
                table.deadline = table.turn_seconds and time.time() + table.turn_seconds
                self._tell("asked", people, deadline=table.deadline)
        self.saved.cells = states[0].tolist()

    def _step(self, states: States) -> None:
        """Reveal the calls and throw. Luck is drawn only now, so there is no secret to leak."""
        calls = {seat: self._call(states, seat) for seat in _asked(states)}
        choices = [OPTIONS.index(calls.get(seat, "roll")) for seat in range(len(self.table.seats))]
        luck = np.array([secrets.randbits(64)], np.uint64)
        shown = position(states)
        BANK.step(states, np.array([choices]), luck)
        after, dice = position(states), rules.dice(luck[0])

        # One step of the rules can be a reveal, a throw and the end of a round. Tell each apart.
        self.table.state = shown
        if bankers := [seat for seat, call in calls.items() if call == "bank"]:
            for seat in bankers:
                shown.players[seat] = Standing(score=after.players[seat].score, banked=True)
            self._tell("banked", bankers)
        if after.round > shown.round:
            if still_in := [n for n, player in enumerate(shown.players) if not player.banked]:
                self.table.state = shown.model_copy(update={"roll": shown.roll + 1})
                self._tell("busted", still_in, dice=dice)
            self._tell("round-ended", [])
        elif after.roll > shown.roll:
            self.table.state = after
            self._tell("rolled", [], dice=dice)

    def _call(self, states: States, seat: int) -> str:
        if seat not in self.bots:
            return self.saved.moves[seat].call
        chances = self.bots[seat].probabilities(picks_of(states, seat))[0]
        return _chance.choices(OPTIONS, chances.tolist())[0]

    def _tell(self, what: EventType, seats: list[int], **details: Any) -> None:
        table = self.table
        table.last_event += 1
        self.events.append(
            TableEvent(
                id=table.last_event,
                type=what,
                turn=table.turn,
                seats=seats,
                state=table.state,
                **details,
            )
        )


def overdue(table: Table) -> bool:
    return table.deadline is not None and time.time() >= table.deadline


def position(states: States) -> Position:
    *seats, table = states[0].tolist()
    return Position(
        round=table[rules.ROUND],
        rounds=table[rules.ROUNDS],
        roll=table[rules.ROLL],
        pot=table[rules.POT],
        players=[Standing(score=seat[rules.SCORE], banked=seat[rules.BANKED]) for seat in seats],
    )


def picks_of(states: States, seat: int) -> Picks:
    """What a seat that must call sees."""
    return BANK.picks(states, BANK.asked(states)[0, seat], np.array([0]), np.array([seat]))


def _asked(states: States) -> list[int]:
    return [seat for seat, topic in enumerate(BANK.asked(states)[0].tolist()) if topic != NOT_ASKED]


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
