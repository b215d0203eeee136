"""Open tables, and change them atomically, by optimistic concurrency.

A change is made on a copy and saved only if no other was saved meanwhile. So a bot may think for
seconds with no lock held, and any number of processes can serve one table.
"""

import logging
import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import TypeVar

from botsys.bots.roster import Roster
from botsys.engine.presenter import Happening, Json
from botsys.engine.rules import MAX_MOVES
from botsys.server.tables import seating
from botsys.server.tables.bots import TableBots
from botsys.server.tables.dealer import Dealer
from botsys.server.tables.errors import ConflictError, RulesError
from botsys.server.tables.saved import Change, SavedTable
from botsys.server.tables.schemas import (
    CreatedTable,
    Guest,
    Hint,
    Move,
    NewTable,
    Record,
    Table,
    TableSeat,
    Ticket,
)
from botsys.server.tables.store import TableStore
from botsys.support.errors import BotsysError

ID_DIGITS = 18
"""The length of a table's id, which is hex since chat programs cut a final dash off a link."""

Result = TypeVar("Result")

logger = logging.getLogger(__name__)


class Lobby:
    def __init__(self, store: TableStore, roster: Callable[[str | None], Roster]) -> None:
        """`roster` gives a game's bots that are in service now."""
        self.store, self.roster = store, roster
        self.opened = time.time()
        """When this server started. Time before that does not count against a turn's clock."""
        self._checked: set[str] = set()
        self._models = lru_cache(maxsize=32)(store.models)

    def create(self, request: NewTable, table_id: str | None = None) -> CreatedTable:
        dealer = self.set_up(request, table_id or secrets.token_hex(ID_DIGITS // 2))
        tokens: list[str | None] = [None] * len(request.seats)
        for n, seat in enumerate(request.seats):
            if seat.name and not seat.bot:
                tokens[n] = seating.join(
                    dealer, Guest.model_construct(name=seat.name, seat=n)
                ).token
        if all(seat.bot for seat in request.seats):
            dealer.begin()
            dealer.play_on(searches=MAX_MOVES)
        self.store.add(dealer.change)
        return CreatedTable(**dict(dealer.table), tokens=tokens)

    def set_up(self, request: NewTable, table_id: str) -> Dealer:
        """A table with its bots, and every other seat open. It is not stored yet."""
        game = self.roster(request.game).with_rules(request.rules).game
        try:
            game.setup(len(request.seats))
        except BotsysError as error:
            raise BotsysError(f"seats: {error}") from error
        setup = game.setup(len(request.seats), request.rounds, request.rules)
        table = Table(
            id=table_id,
            game=game.name,
            seats=[TableSeat(name=None) for _ in request.seats],
            rounds=setup.rounds,
            rules=dict(setup.rules),
            turn_seconds=request.turn_seconds,
            changed=time.time(),
        )
        dealer = self.dealer(SavedTable(table=table))
        bots = {n: seat.bot for n, seat in enumerate(request.seats) if seat.bot}
        for n, spec in bots.items():
            dealer.bots.seat(n, spec)
            table.seats[n].name = request.seats[n].name or f"~{table.seats[n].bot}"
        dealer.deal()
        for n in bots:
            seating.audition(dealer, n)
        return dealer

    def is_due(self, table: Table) -> bool:
        """Whether `load` may change the table."""
        if self._is_unchecked(table):
            return True
        if table.fault or table.deadline is None or table.turn_seconds is None:
            return False
        return table.deadline < self.opened + table.turn_seconds or table.deadline <= time.time()

    def load(self, table_id: str) -> SavedTable:
        """The table, once a missed deadline is enforced, or the game resumed after a restart."""
        while self.is_due(table := (saved := self.store.load(table_id)).table):
            earliest = self.opened + (table.turn_seconds or 0)
            try:
                with self._stopping_on_faults(table_id):
                    if self._is_unchecked(table):
                        self._check(saved)
                    elif time.time() < earliest:
                        self.store.replace(_resumed(saved, earliest))
                    else:
                        (dealer := self.dealer(saved)).time_out()
                        self.store.replace(dealer.change)
            except BotsysError:  # The table cannot be played here, but can be read.
                return self.store.load(table_id)
        return saved

    def stop(self, table_id: str, fault: BotsysError) -> None:
        """Tell a game's players that it cannot go on. The next server to start tries it again."""
        while (saved := self.store.load(table_id)).table.status == "playing":
            if saved.table.fault:
                return
            saved.table.fault, change = str(fault), Change(saved)
            change.tell("stopped", [], text=saved.table.fault)
            if self.store.replace(change):
                logger.error("Table %s of %s has stopped: %s", table_id, saved.table.game, fault)

    def record(self, table_id: str, token: str | None = None, after: int = 0) -> Record:
        """The table as it is stored. This runs none of the game's rules."""
        saved = self.store.load(table_id)
        seat, last = saved.find_seat(token), saved.table.last_event
        events = self.store.events(table_id, min(after, last), last, seat)
        return Record(table=saved.seen_by(token), events=events)

    def join(self, table_id: str, guest: Guest) -> Ticket:
        return self.change(table_id, lambda dealer: seating.join(dealer, guest))

    def move(self, table_id: str, token: str, move: Move) -> Table:
        return self._as_seat(table_id, token, lambda dealer, seat: dealer.move(seat, move))

    def give_to_bot(self, table_id: str, token: str, seat: int, bot: str) -> Table:
        return self._as_seat(table_id, token, lambda d, own: seating.give_to_bot(d, own, seat, bot))

    def reopen(self, table_id: str, token: str, seat: int) -> Table:
        return self._as_seat(table_id, token, lambda dealer, own: seating.reopen(dealer, own, seat))

    def start_early(self, table_id: str, token: str) -> Table:
        return self._as_seat(table_id, token, seating.start_early)

    def think(self, table_id: str) -> Table:
        """Take one step in which a bot searches, if the table waits for one."""

        def search(dealer: Dealer) -> Table:
            dealer.play_on(searches=1)
            return dealer.table

        return self.change(table_id, search)

    def delete(self, table_id: str, token: str) -> None:
        saved = self.store.load(table_id)
        seating.require_host(saved, saved.seat_of(token))
        self.store.delete(table_id)

    def hint(self, table_id: str, token: str) -> Hint:
        saved = self.store.load(table_id)
        return self.dealer(saved).hint(saved.seat_of(token))

    def coach(self, table_id: str, token: str) -> Json:
        saved = self.store.load(table_id)
        return self.dealer(saved).coach(saved.seat_of(token))

    def review(self, table_id: str) -> Json:
        record = self.record(table_id)
        if record.table.status != "finished":
            raise ConflictError("a review needs a finished game")
        events = [Happening(event.type, event.seats, event.state) for event in record.events]
        dealer = self.dealer(self.load(table_id))
        return dealer.presenter.review(record.table.setup, events, dealer.bots.company())

    def dealer(self, saved: SavedTable) -> Dealer:
        if saved.table.fault:
            raise ConflictError(f"this table has stopped: {saved.table.fault}")
        change, roster = Change(saved), self.roster(saved.table.game).with_rules(saved.table.rules)
        return Dealer(change, TableBots(change, roster, self._models))

    def change(self, table_id: str, work: Callable[[Dealer], Result]) -> Result:
        """Apply `work` and save the table. If another change was saved meanwhile, start again."""
        while True:
            dealer = self.dealer(self.load(table_id))
            with self._stopping_on_faults(table_id):
                result = work(dealer)
            if not dealer.change.told or self.store.replace(dealer.change):
                return result

    def _as_seat(self, table_id: str, token: str, act: Callable[[Dealer, int], None]) -> Table:
        def work(dealer: Dealer) -> Table:
            act(dealer, dealer.saved.seat_of(token))
            return dealer.table

        return self.change(table_id, work)

    def _is_unchecked(self, table: Table) -> bool:
        """Whether an unfinished game predates this server, and is yet to be checked by it.

        The rules may have been changed, or mended, while the server was down.
        """
        is_older = table.status in ("playing", "stopped") and table.changed < self.opened
        return is_older and table.id not in self._checked

    def _check(self, saved: SavedTable) -> None:
        table = saved.table
        self._checked.add(table.id)
        fault, table.fault = table.fault, None
        self.dealer(saved).check()
        if fault:
            self.store.replace(_resumed(saved, time.time() + (table.turn_seconds or 0)))

    @contextmanager
    def _stopping_on_faults(self, table_id: str) -> Iterator[None]:
        """Stop the table if its rules fail.

        A player who could try other moves could throw the dice again, or probe a rival's hand.
        """
        try:
            yield
        except RulesError as error:
            self.stop(table_id, error)
            raise


def _resumed(saved: SavedTable, deadline: float) -> Change:
    """After a restart, an open turn has its whole time again."""
    table, change = saved.table, Change(saved)
    table.deadline = table.deadline and deadline
    change.tell("resumed", [*table.waiting_for], deadline=table.deadline)
    return change
