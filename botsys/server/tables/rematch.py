"""Rematches: a group's next table, where a seat is held for each of its players."""

import hashlib
from contextlib import suppress

from botsys.server.tables.dealer import Dealer
from botsys.server.tables.errors import ConflictError
from botsys.server.tables.lobby import ID_DIGITS, Lobby
from botsys.server.tables.saved import SavedTable
from botsys.server.tables.schemas import Guest, NewSeat, NewTable, TableSeat, Ticket
from botsys.support.errors import NotFoundError


def play_again(lobby: Lobby, table_id: str, token: str) -> Ticket:
    """Sit down at the group's latest table, or open a new one if that game is over too."""
    saved = lobby.load(table_id)
    name = saved.name_of(token)
    if saved.table.status != "finished":
        raise ConflictError("this game is not over")
    while saved.table.status == "finished":
        saved = _following(lobby, saved) or _open_next(lobby, saved, token)
    return lobby.join(saved.table.id, Guest.model_construct(name=name, token=token))


def _following(lobby: Lobby, saved: SavedTable) -> SavedTable | None:
    """The next table, unless there is none yet, or it was cancelled or has expired."""
    with suppress(NotFoundError):
        return lobby.store.load(saved.table.rematch) if saved.table.rematch else None
    return None


def _open_next(lobby: Lobby, saved: SavedTable, token: str) -> SavedTable:
    table = saved.table
    saved.name_of(token)  # Raises for someone who lost their seat, and so left the group.
    # Every request derives the same id, so simultaneous requests open only one table.
    next_id = hashlib.sha256(f"{table.id} {table.last_event}".encode()).hexdigest()[:ID_DIGITS]
    lobby.store.add(_set_up(lobby, saved, next_id).change)

    def invite(dealer: Dealer) -> str:
        if dealer.table.last_event == table.last_event or not dealer.table.rematch:
            seat, dealer.table.rematch = saved.find_seat(token), next_id
            dealer.change.tell("rematch", [] if seat is None else [seat])
        return dealer.table.rematch

    return lobby.store.load(lobby.change(table.id, invite))


def _set_up(lobby: Lobby, saved: SavedTable, table_id: str) -> Dealer:
    """A table with the same settings, seats and host, plus the people left out of the last game."""
    table = saved.table
    places = [(seat, saved.token_hashes.get(n)) for n, seat in enumerate(table.seats)]
    for late in saved.left_out:
        places.insert(late.seat, (TableSeat(name=late.name), late.token_hash))
    places = [(seat, token_hash) for seat, token_hash in places if seat.name]
    seats = [
        NewSeat.model_construct(name=seat.name, bot=seat.bot)
        if seat.bot and not seat.is_stand_in
        else NewSeat(name=None, bot=None)
        for seat, _ in places
    ]
    settings = table.model_dump(include={"game", "rounds", "rules", "turn_seconds"})
    dealer = lobby.set_up(NewTable(seats=seats, **settings), table_id)
    dealer.table.first_table = table.first_table or table.id

    seat_of = {token_hash: n for n, (_, token_hash) in enumerate(places) if token_hash}
    host = [] if table.host is None else [saved.token_hashes[table.host]]
    for token_hash in dict.fromkeys([*host, *saved.token_hashes.values(), *seat_of]):
        seat = seat_of[token_hash]
        dealer.table.seats[seat].name = places[seat][0].name
        dealer.saved.token_hashes[seat] = token_hash
    dealer.table.held = sorted(dealer.saved.token_hashes)
    return dealer
