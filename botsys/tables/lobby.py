"""Open tables, and make each change to one whole or not at all.

A change is worked out on a copy and saved only if nothing came between. So a bot may think for
seconds with no lock held, and any number of processes can serve one table.
"""

import secrets
from collections.abc import Callable
from functools import lru_cache
from typing import TypeVar

import numpy as np

from botsys.bots.definitions import plain_name
from botsys.bots.roster import Roster
from botsys.bots.trained import TrainedBot
from botsys.engine.bot import Bot
from botsys.games.bank import rules
from botsys.models.registry import ModelSet
from botsys.support.arrays import States
from botsys.support.errors import BotsysError
from botsys.tables.dealer import BANK, Dealer, SavedTable, Temperament, overdue, picks_of, position
from botsys.tables.errors import ConflictError
from botsys.tables.schemas import CreatedTable, Move, NewTable, Record, Table, TableSeat, Ticket
from botsys.tables.store import TableStore

Result = TypeVar("Result")


class Lobby:
    def __init__(self, store: TableStore, roster: Callable[[], Roster]) -> None:
        """`roster` gives the bots that are in service now."""
        self.store, self.roster = store, roster
        self._models = lru_cache(maxsize=32)(store.models)

    def create(self, request: NewTable) -> CreatedTable:
        roster = self.roster()
        specs = {n: plain_name(seat.bot) for n, seat in enumerate(request.seats) if seat.bot}
        bots = {seat: roster.get(spec) for seat, spec in specs.items()}
        trained = {seat: bot for seat, bot in bots.items() if isinstance(bot, TrainedBot)}
        setup = BANK.setup(len(request.seats), request.rounds, request.rules.model_dump())
        states = BANK.start(setup, np.zeros(1, np.uint64), np.empty((1, setup.players)))
        for seat, bot in bots.items():
            _audition(bot, states, seat)

        seats = [TableSeat(name=None) for _ in request.seats]
        for seat, spec in specs.items():
            version = trained[seat].models.version if seat in trained else None
            name = request.seats[seat].name or f"~{spec}"
            seats[seat] = TableSeat(name=name, bot=spec, model_version=version)
        table = Table(
            id=secrets.token_urlsafe(9),
            seats=seats,
            rules=request.rules,
            turn_seconds=request.turn_seconds,
            state=position(states),
        )
        temperaments = {
            seat: Temperament(lean=bot.lean, temperature=bot.temperature)
            for seat, bot in trained.items()
        }
        saved = SavedTable(table=table, cells=states[0].tolist(), temperaments=temperaments)
        dealer = Dealer(saved, bots)
        tokens = [
            dealer.seat(seat.name, n).token if seat.name and not seat.bot else None
            for n, seat in enumerate(request.seats)
        ]
        dealer.start_if_full()
        sets = {bot.models.version: bot.models for bot in trained.values() if bot.models.version}
        self.store.add(saved, dealer.events, sets.values())
        return CreatedTable(**dict(saved.table), tokens=tokens)

    def load(self, table_id: str) -> SavedTable:
        """The table as it is now. Whoever looks first after a deadline enforces it."""
        while overdue((saved := self.store.load(table_id)).table):
            self._change(saved, Dealer.enforce_deadline)
        return saved

    def join(self, table_id: str, name: str) -> Ticket:
        return self._insist(table_id, lambda dealer: dealer.seat(name))

    def move(self, table_id: str, token: str, move: Move) -> Table:
        def call(dealer: Dealer) -> Table:
            dealer.move(dealer.saved.seat_of(token), move)
            return dealer.table

        return self._insist(table_id, call)

    def record(self, table_id: str) -> Record:
        table = self.load(table_id).table
        return Record(table=table, events=self.store.events(table_id, 0, table.last_event))

    def _insist(self, table_id: str, change: Callable[[Dealer], Result]) -> Result:
        """Make a change, starting again from whatever came between."""
        while True:
            result, kept = self._change(self.load(table_id), change)
            if kept:
                return result

    def _change(self, saved: SavedTable, change: Callable[[Dealer], Result]) -> tuple[Result, bool]:
        dealer = Dealer(saved, self._bots(saved))
        result = change(dealer)
        return result, not dealer.events or self.store.replace(saved, dealer.events)

    def _bots(self, saved: SavedTable) -> dict[int, Bot]:
        """The bots as they sat down, whatever has been published or deleted since."""
        roster = self.roster()
        bots: dict[int, Bot] = {}
        for n, seat in enumerate(saved.table.seats):
            models = self._models(seat.model_version) if seat.model_version else ModelSet(None, {})
            try:
                if temperament := saved.temperaments.get(n):
                    bots[n] = TrainedBot(roster.trainers, models, **dict(temperament))
                elif seat.bot:
                    bots[n] = roster.get(seat.bot)
            except BotsysError as error:
                raise ConflictError(f"{seat.name} can no longer play: {error}") from error
        return bots


def _audition(bot: Bot, start: States, seat: int) -> None:
    """Ask for one risky call, so that a bot refuses this table, or solves it, before it opens."""
    states = start.copy()
    table = states[0, rules.TABLE]
    table[rules.ROLL], table[rules.CALLER] = table[rules.SAFE_ROLLS] + 1, seat
    bot.probabilities(picks_of(states, seat))
