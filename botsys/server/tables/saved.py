"""A table with all that clients must not see, and the events that are stored with it."""

import hashlib
import secrets
import time
from typing import Any, NamedTuple

from pydantic import BaseModel, JsonValue

from botsys.decisions.kinds import Chosen
from botsys.models.registry import ModelSet
from botsys.server.tables.errors import NotSeatedError
from botsys.server.tables.schemas import Move, Own, SeenTable, Table, TableEvent, You

LONGEST_THOUGHT = 5
"""Seconds that a bot may search for one move."""
REPEATABLE_MOVES = 20
"""How many of a seat's latest moves are remembered, so that a resent one is ignored."""


class History(BaseModel):
    """How to get the game's state back. A state may hold any object, so it is not stored itself."""

    key: int = 0
    """The luck of the deal."""
    loadouts: list[dict[str, JsonValue]] = []
    steps: list[tuple[dict[int, Chosen], int]] = []
    """Each step's answers and luck."""
    rules: dict[str, str] = {}
    """What `fingerprints.rules_of` has said of the rules that the steps followed."""
    cells: list[Any] | None = None
    """The state itself, if it is an array of integers. `steps` is then empty."""


class LeftOut(BaseModel):
    """A seat that an early start removed. If a person has claimed it, the rematch restores it."""

    seat: int
    name: str | None
    token_hash: str | None


class SavedTable(BaseModel):
    """A table with its secrets, as it is stored. The mappings are keyed by seat."""

    table: Table
    history: History = History()
    definitions: dict[int, dict[str, Any]] = {}
    """Each trained bot's definition, as it was when the bot sat down."""
    token_hashes: dict[int, str] = {}
    """In the order that people sat down."""
    left_out: list[LeftOut] = []
    moves: dict[int, list[Move]] = {}
    """Each person's latest moves, oldest first."""
    sealed: dict[int, Chosen] = {}
    """Answers that stay hidden until every seat that is asked in this step has answered."""
    own: dict[int, Own] = {}
    seat_changes: int = 0
    unshown: int = 0
    """The number of game events since people were last asked to move."""

    @property
    def due(self) -> float | None:
        """The Unix time from which the server has work here: a bot's search, or a time-out."""
        if self.table.fault:
            return None
        return self.table.changed if self.table.thinking else self.table.deadline

    @property
    def spare_seat(self) -> LeftOut | None:
        """An unclaimed left-out seat, which a latecomer may claim until the rematch is set up."""
        spare = (each for each in self.left_out if not each.token_hash)
        return None if self.table.rematch else next(spare, None)

    def find_seat(self, token: str | None) -> int | None:
        hashes = self.token_hashes.items() if token else ()
        given = hash_of(token or "")
        return next((seat for seat, own in hashes if secrets.compare_digest(own, given)), None)

    def seat_of(self, token: str) -> int:
        if (seat := self.find_seat(token)) is None:
            raise NotSeatedError("this token belongs to no seat at this table")
        return seat

    def find_left_out(self, token: str | None) -> LeftOut | None:
        given = hash_of(token or "")
        known = (each for each in self.left_out if token and each.token_hash)
        return next((e for e in known if secrets.compare_digest(str(e.token_hash), given)), None)

    def name_of(self, token: str) -> str | None:
        late = self.find_left_out(token)
        return late.name if late else self.table.seats[self.seat_of(token)].name

    def is_host(self, seat: int) -> bool:
        """Whether the seat may act as host. Any may, if bots stand in for all the people."""
        return self.table.host in (seat, None)

    def note_move(self, seat: int, move: Move) -> None:
        self.moves[seat] = [*self.moves.get(seat, ()), move][-REPEATABLE_MOVES:]

    def seen_by(self, token: str | None) -> SeenTable:
        table, seat = SeenTable(**dict(self.table)), self.find_seat(token)
        table.untrained = [n for n in self.definitions if not table.seats[n].model_version]
        if table.fault:  # What is stored stays as it was, so that the game can go on later.
            table.status, table.deadline = "stopped", None
            table.waiting_for, table.thinking = [], []
        if seat is not None:
            own = self.own.get(seat, Own())
            decision = own.decision if seat in table.waiting_for else None
            answer = own.answer if seat in self.sealed else None
            table.you = You(seat=seat, view=own.view, decision=decision, answer=answer)
        elif self.find_left_out(token):
            table.next_seat = "held"
        elif self.spare_seat:
            table.next_seat = "open"
        return table


class Told(NamedTuple):
    event: TableEvent
    own: dict[int, Own]
    """The event's private parts, by seat."""


class Change:
    """A table that is being changed in place, and what must be stored with it."""

    def __init__(self, saved: SavedTable) -> None:
        self.saved, self.table = saved, saved.table
        self.told: list[Told] = []
        self.sets: list[ModelSet] = []

    def tell(
        self, what: str, seats: list[int], own: dict[int, Own] | None = None, **details: Any
    ) -> None:
        table = self.table
        table.last_event, table.changed = table.last_event + 1, time.time()
        event = TableEvent(
            id=table.last_event,
            type=what,
            turn=table.turn,
            seats=seats,
            state=table.state,
            **details,
        )
        self.told.append(Told(event, own or {}))
        for seat, news in (own or {}).items():
            view = news.view or self.saved.own.get(seat, news).view
            self.saved.own[seat] = news.model_copy(update={"view": view})


def hash_of(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
