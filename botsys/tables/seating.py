"""Who sits where, as people come and go."""

import secrets
import time
from typing import TypeVar

from botsys.support.errors import BotsysError, NotFoundError
from botsys.tables.dealer import Dealer
from botsys.tables.errors import ConflictError, NotAllowedError
from botsys.tables.saved import SavedTable, hash_of
from botsys.tables.schemas import TableSeat, Ticket

ABSENT_SECONDS = 120
"""Once a seat has held a table up for so long, any player may give it away: it may be the host."""
MOST_SEAT_CHANGES = 1000
"""Each is stored as an event, so a table without a limit could grow for ever."""

Value = TypeVar("Value")


def join(dealer: Dealer, name: str, token: str | None = None, seat: int | None = None) -> Ticket:
    """Give a person this seat if it is open, or else the first that is.

    A token that has a seat already keeps it, and takes it back from a stand-in.
    """
    saved, table, token = dealer.saved, dealer.table, token or secrets.token_urlsafe(24)
    if (own := saved.find_seat(token)) is None:
        if not (free := _open_seats(saved)):
            raise ConflictError("every seat at this table is taken")
        own = seat if seat is not None and seat in free else free[0]
        saved.token_hashes[own] = hash_of(token)
    elif not table.seats[own].is_stand_in or table.status == "finished":
        return Ticket(table=table.id, seat=own, token=token)
    table.seats[own] = TableSeat(name=table.seats[own].name or name)
    saved.definitions.pop(own, None)
    _settle(dealer, "joined", [own], name=table.seats[own].name)
    return Ticket(table=table.id, seat=own, token=token)


def give_to_bot(dealer: Dealer, giver: int, seat: int, spec: str) -> None:
    saved, table = dealer.saved, dealer.table
    if not 0 <= seat < len(table.seats):
        raise NotFoundError(f"this table has no seat {seat}")
    if table.status == "finished":
        raise ConflictError("this game is over")
    is_awaited = seat in (*table.waiting_for, *_open_seats(saved))
    is_absent = is_awaited and time.time() >= table.changed + ABSENT_SECONDS
    if giver not in (seat, table.host) and not is_absent:
        raise NotAllowedError(
            f"only the host may give away another's seat, until it has kept the table waiting "
            f"for {ABSENT_SECONDS} seconds"
        )
    dealer.bots.seat(seat, spec)
    audition(dealer, seat)
    place = table.seats[seat]
    place.is_stand_in = seat in saved.token_hashes
    place.name = place.name if place.is_stand_in else f"~{place.bot}"
    if seat in table.waiting_for:
        table.waiting_for.remove(seat)
    _settle(dealer, "replaced", [seat], name=f"~{place.bot}")


def start_early(dealer: Dealer, asker: int) -> None:
    """Take the open seats away. Those after them move up."""
    saved, table = dealer.saved, dealer.table
    require_host(saved, asker)
    if not (gone := _open_seats(saved)):
        return
    kept = [seat for seat in range(len(table.seats)) if seat not in gone]
    try:
        dealer.game.setup(len(kept), table.rounds, table.rules)
    except BotsysError as error:
        raise ConflictError(f"{error}; give the open seats to bots") from error

    def moved_up(by_seat: dict[int, Value]) -> dict[int, Value]:
        return {kept.index(seat): value for seat, value in by_seat.items()}

    table.seats = [table.seats[seat] for seat in kept]
    saved.token_hashes, saved.definitions = (
        moved_up(saved.token_hashes),
        moved_up(saved.definitions),
    )
    _settle(dealer, "seats-removed", gone)


def audition(dealer: Dealer, seat: int) -> None:
    presenter, history = dealer.presenter, dealer.saved.history
    start = presenter.start(dealer.table.setup, 0, history.loadouts)
    presenter.audition(dealer.bots.at(seat), start, seat)


def require_host(saved: SavedTable, seat: int) -> None:
    # When stand-ins hold every person's seat there is no host, and any of those people will do.
    if saved.table.host not in (seat, None):
        raise NotAllowedError("only the table's host may do this")


def _settle(dealer: Dealer, what: str, seats: list[int], **details: object) -> None:
    """Tell of a change of seats, and play on if the table was waiting for it."""
    saved, table = dealer.saved, dealer.table
    saved.seat_changes += 1
    if saved.seat_changes > MOST_SEAT_CHANGES:
        raise ConflictError(f"a table's seats may change only {MOST_SEAT_CHANGES:,} times")
    table.host = next((seat for seat in saved.token_hashes if not table.seats[seat].bot), None)
    dealer.change.tell(what, seats, None, **details)
    if table.status == "waiting" and not _open_seats(saved):
        dealer.begin()
    else:
        dealer.play_on()


def _open_seats(saved: SavedTable) -> list[int]:
    return [n for n, seat in enumerate(saved.table.seats) if seat.name is None]
