"""Who sits where, as people come and go."""

import math
import secrets
import time
from typing import TypeVar

from botsys.bots.definitions import plain_name
from botsys.server.tables.dealer import Dealer
from botsys.server.tables.errors import ConflictError, NotAllowedError
from botsys.server.tables.saved import LeftOut, SavedTable, hash_of
from botsys.server.tables.schemas import Guest, Own, Table, TableSeat, Ticket
from botsys.support.errors import BotsysError, NotFoundError

ABSENT_SECONDS = 120
"""After a seat has held a table up this long, any player may give it to a bot.

This cannot be left to the host, who may be the absent one.
"""
MOST_SEAT_CHANGES = 1000
"""Each change of seats is stored as an event, so without a limit a table could grow for ever."""

Value = TypeVar("Value")


def join(dealer: Dealer, guest: Guest) -> Ticket:
    """A token that has a seat already keeps it, and takes it back from a stand-in."""
    saved, table, token = dealer.saved, dealer.table, guest.token or secrets.token_urlsafe(24)
    seat = saved.find_seat(token)
    if seat is not None:
        is_away = table.seats[seat].is_stand_in or seat in table.held
        if is_away and table.status != "finished":
            _sit(dealer, seat, table.seats[seat].name or guest.name)
    elif free := table.open_seats:
        seat = guest.seat if guest.seat is not None and guest.seat in free else free[0]
        saved.token_hashes[seat] = hash_of(token)
        if late := saved.find_left_out(token):
            late.name = late.token_hash = None
        _sit(dealer, seat, guest.name)
    elif not saved.find_left_out(token):
        if not (guest.or_next_game and (spare := saved.spare_seat)):
            held = ", ".join(str(table.seats[seat].name) for seat in table.held)
            raise ConflictError(
                f"every seat at this table is taken{held and f', or held for {held}'}"
            )
        spare.name, spare.token_hash = guest.name, hash_of(token)
        dealer.change.tell("came-late", [], name=guest.name)
    return Ticket(table=table.id, seat=seat, token=token)


def give_to_bot(dealer: Dealer, giver: int, seat: int, spec: str) -> None:
    saved, table = dealer.saved, dealer.table
    place = _seat_at(table, seat)
    is_the_same = place.bot == plain_name(spec)
    if is_the_same and seat not in table.reopened:
        return
    _require_unfinished(table)
    if giver != seat and not saved.is_host(giver):
        _require_absence(table, seat)
    is_a_persons = place.is_stand_in or bool(place.name and not place.bot)
    if not is_the_same:
        dealer.bots.seat(seat, spec)
        audition(dealer, seat)
    bot, place.is_stand_in = f"~{place.bot}", is_a_persons
    text = f"{bot} plays for {place.name}" if is_a_persons else f"{bot} sits down"
    place.name = place.name if is_a_persons or is_the_same else bot
    _close(table, seat)
    if seat not in saved.token_hashes:
        saved.own.pop(seat, None)  # The seat's private view is no longer kept up to date.
    if seat in table.waiting_for:
        table.waiting_for.remove(seat)
    _settle(dealer, "replaced", [seat], name=bot, text=text)


def reopen(dealer: Dealer, asker: int, seat: int) -> None:
    """Let anyone take a seat. In a game in progress, a bot that has it plays on until then."""
    saved, table = dealer.saved, dealer.table
    place = _seat_at(table, seat)
    require_host(saved, asker)
    _require_unfinished(table)
    if seat == asker:
        raise ConflictError("you cannot reopen your own seat; leave it to a bot, or end the table")
    if seat in table.open_seats:
        return
    saved.token_hashes.pop(seat, None)
    _close(table, seat)
    if table.status == "waiting":
        table.seats[seat] = TableSeat(name=None)
        saved.definitions.pop(seat, None)
        _settle(dealer, "reopened", [seat], name=place.name)
    else:
        table.reopened.append(seat)
        # A person's view is up to date, and is stored with their decision. A bot has none.
        own = dealer.views([seat]) if place.bot else None
        _settle(dealer, "reopened", [seat], own, name=place.name)


def start_early(dealer: Dealer, asker: int) -> None:
    """Start the game without the open and the held seats. Later seats are renumbered."""
    saved, table = dealer.saved, dealer.table
    require_host(saved, asker)
    if table.status != "waiting":
        return
    gone = [seat for seat in _empty_seats(table) if seat != asker]
    kept = [seat for seat in range(len(table.seats)) if seat not in gone]
    try:
        dealer.game.setup(len(kept), table.rounds, table.rules)
    except BotsysError as error:
        raise ConflictError(f"{error}; give the open seats to bots") from error

    def moved_up(by_seat: dict[int, Value]) -> dict[int, Value]:
        return {kept.index(seat): value for seat, value in by_seat.items() if seat in kept}

    saved.left_out = [
        LeftOut(seat=seat, name=table.seats[seat].name, token_hash=saved.token_hashes.get(seat))
        for seat in gone
    ]
    table.seats, table.held = [table.seats[seat] for seat in kept], []
    saved.token_hashes = moved_up(saved.token_hashes)
    saved.definitions = moved_up(saved.definitions)
    _settle(dealer, "seats-removed", gone)


def audition(dealer: Dealer, seat: int) -> None:
    presenter, history = dealer.presenter, dealer.saved.history
    start = presenter.start(dealer.table.setup, 0, history.loadouts)
    presenter.audition(dealer.bots.at(seat), start, seat)


def require_host(saved: SavedTable, seat: int) -> None:
    if not saved.is_host(seat):
        raise NotAllowedError("only the table's host may do this")


def _require_unfinished(table: Table) -> None:
    if table.status == "finished":
        raise ConflictError("this game is over")


def _require_absence(table: Table, seat: int) -> None:
    whose = f"{table.seats[seat].name}'s seat" if table.seats[seat].name else "an open seat"
    if seat not in (_empty_seats(table) if table.status == "waiting" else table.waiting_for):
        raise NotAllowedError(f"only the host may give away {whose}, which holds nobody up")
    if (left := math.ceil(table.changed + ABSENT_SECONDS - time.time())) > 0:
        raise NotAllowedError(f"only the host may give away {whose} so soon; try again in {left} s")


def _sit(dealer: Dealer, seat: int, name: str) -> None:
    dealer.table.seats[seat] = TableSeat(name=name)
    dealer.saved.definitions.pop(seat, None)
    _close(dealer.table, seat)
    _settle(dealer, "joined", [seat], name=name)


def _close(table: Table, seat: int) -> None:
    """The seat no longer waits for anyone to take it."""
    table.held = [other for other in table.held if other != seat]
    table.reopened = [other for other in table.reopened if other != seat]


def _settle(
    dealer: Dealer,
    what: str,
    seats: list[int],
    own: dict[int, Own] | None = None,
    **details: object,
) -> None:
    """Tell of a change of seats, and play on if the table was waiting for it."""
    saved, table = dealer.saved, dealer.table
    saved.seat_changes += 1
    if saved.seat_changes > MOST_SEAT_CHANGES:
        raise ConflictError(f"a table's seats may change only {MOST_SEAT_CHANGES:,} times")
    table.host = next((seat for seat in saved.token_hashes if not table.seats[seat].bot), None)
    dealer.change.tell(what, seats, own, **details)
    if table.status == "waiting" and not _empty_seats(table):
        dealer.begin()
    else:
        dealer.play_on()


def _seat_at(table: Table, seat: int) -> TableSeat:
    if not 0 <= seat < len(table.seats):
        raise NotFoundError(f"this table has no seat {seat}")
    return table.seats[seat]


def _empty_seats(table: Table) -> list[int]:
    """The open and the held seats, which keep a game from starting."""
    return sorted([*table.open_seats, *table.held])
