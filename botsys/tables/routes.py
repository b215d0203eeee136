"""The routes under /v1/tables."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from contextlib import asynccontextmanager, contextmanager
from functools import lru_cache, partial
from typing import Any, TypeVar

from anyio import to_thread
from fastapi import APIRouter, FastAPI, Request

from botsys.api.bodies import StrictRoute
from botsys.api.errors import refuse_with
from botsys.api.queues import WorkQueue
from botsys.api.service import Service
from botsys.api.turns import Turns
from botsys.support.authors import placing_errors
from botsys.support.errors import BotsysError
from botsys.tables import following
from botsys.tables.errors import (
    ConflictError,
    NotAllowedError,
    NotSeatedError,
    StoreError,
    TooManyTablesError,
)
from botsys.tables.lobby import Lobby
from botsys.tables.schemas import CreatedTable, Guest, Hint, Move, NewTable, StandIn, Table, Ticket
from botsys.tables.store import TableStore
from botsys.tables.tokens import Token
from botsys.tables.watch import Watch

STATUSES: dict[type[BotsysError], int] = {
    NotSeatedError: 401,
    NotAllowedError: 403,
    ConflictError: 409,
    TooManyTablesError: 429,
    StoreError: 503,
}

Result = TypeVar("Result")


def install(app: FastAPI, service: Service) -> None:
    lobby = Lobby(TableStore(service.data / "tables.sqlite"), service.roster)
    watch = Watch(lobby, service.closing, service.turns)
    service.metrics.count_open_tables = lobby.store.count_open
    router = APIRouter(prefix="/v1/tables", tags=["tables"], route_class=StrictRoute)
    _add_seating(router, lobby, watch, service.settings.is_admin)
    _add_play(router, lobby, watch, service.turns)
    following.install(router, lobby, watch)
    app.include_router(router)
    refuse_with(app, STATUSES)

    @asynccontextmanager
    async def lifespan() -> AsyncIterator[None]:
        lobby.opened = time.time()
        watching = asyncio.create_task(watch.run())
        yield
        watching.cancel()

    service.lifespans.append(lifespan)


def _add_seating(
    router: APIRouter, lobby: Lobby, watch: Watch, is_admin: Callable[[str], bool]
) -> None:
    solves, playouts = WorkQueue("solving games"), WorkQueue("playing bots", most_waiting=64)

    async def seating(
        request: Request, game: str | None, specs: Iterable[str | None], work: Callable[[], Result]
    ) -> Result:
        """Do work that seats these bots. None stands for a person."""
        bots = await _quickly(lambda: [spec and lobby.roster(game).get(spec) for spec in specs])
        are_alone = all(bots)  # They then play their whole game now.
        if any(bot and bot.slow and (are_alone or not bot.searches) for bot in bots):
            return await solves.serve(request, work)
        return await (playouts.serve(request, work) if are_alone else _quickly(work))

    async def seated(ticket: Ticket) -> Ticket:
        if (await _quickly(lobby.load, ticket.table)).table.thinking:
            watch.tend(ticket.table)
        return ticket

    @router.post("", status_code=201)
    async def create_table(request: Request, body: NewTable) -> CreatedTable:
        """The game starts as soon as no seat is open."""
        specs = [seat.bot for seat in body.seats]
        table = await seating(request, body.game, specs, partial(lobby.create, body))
        if table.thinking:  # Only this answer has the tokens, so it must not wait.
            watch.tend(table.id)
        return table

    @router.delete("/{table_id}", status_code=204)
    def delete_table(table_id: str, token: Token) -> None:
        """End the table for everyone. It takes the host's token, or the admin's."""
        if is_admin(token):
            lobby.store.delete(table_id)
        else:
            lobby.delete(table_id, token)

    @router.post("/{table_id}/seats", status_code=201)
    async def join_table(table_id: str, guest: Guest) -> Ticket:
        """Take the first open seat, or the one that the guest's token has already."""
        return await seated(await _quickly(lobby.join, table_id, guest))

    @router.put("/{table_id}/seats/{seat}")
    async def give_seat_to_bot(
        request: Request, table_id: str, seat: int, body: StandIn, token: Token
    ) -> Table:
        """A person may give up their own seat, and the host any."""
        game = (await _quickly(lobby.store.load, table_id)).table.game
        give = partial(lobby.give_to_bot, table_id, token, seat, body.bot)
        return await watch.settled(await seating(request, game, [None, body.bot], give))

    @router.post("/{table_id}/start")
    async def start_table(table_id: str, token: Token) -> Table:
        """Start without the open seats. It takes the host's token."""
        return await watch.settled(await _quickly(lobby.start_early, table_id, token))

    @router.post("/{table_id}/rematch")
    async def rematch(request: Request, table_id: str, token: Token) -> Ticket:
        """Sit down, with the same token, at the one table of this group's next game."""
        table = (await _quickly(lobby.store.load, table_id)).table
        specs = [None if seat.is_stand_in else seat.bot for seat in table.seats]
        again = partial(lobby.rematch, table_id, token)
        return await seated(await seating(request, table.game, specs, again))


def _add_play(router: APIRouter, lobby: Lobby, watch: Watch, turns: Turns) -> None:
    hints, reviews = WorkQueue("giving hints", 4, most_waiting=64), WorkQueue("reviewing games")
    reviewed = lru_cache(maxsize=16)(lobby.review)

    @router.post("/{table_id}/moves")
    async def move(table_id: str, move: Move, token: Token) -> Table:
        """Move for the token's seat. A repeat changes nothing; a stale turn gets 409."""
        return await watch.settled(await _quickly(lobby.move, table_id, token, move))

    @router.get("/{table_id}/hint")
    async def hint(request: Request, table_id: str, token: Token) -> Hint:
        """What ~bot would do in the token's seat."""
        saved = await _quickly(lobby.load, table_id)
        ask = partial(lobby.dealer(saved).hint, saved.seat_of(token))
        return await hints.serve(request, partial(turns.take, ask))

    @router.get("/{table_id}/coach")
    async def coach(request: Request, table_id: str, token: Token) -> dict[str, Any]:
        """What to call from the token's seat, each call's chance of winning, and why. In BANK."""
        saved = await _quickly(lobby.load, table_id)
        ask = partial(lobby.dealer(saved).coach, saved.seat_of(token))
        with _as_conflict():
            return await hints.serve(request, ask)

    @router.get("/{table_id}/review")
    async def review_table(request: Request, table_id: str) -> dict[str, Any]:
        """What the calls of a finished game of BANK cost, and why. It takes seconds."""
        await _quickly(lobby.load, table_id)
        with _as_conflict():
            return await reviews.serve(request, partial(reviewed, table_id))


async def _quickly(work: Callable[..., Result], *arguments: object) -> Result:
    return await to_thread.run_sync(placing_errors(work), *arguments)


@contextmanager
def _as_conflict() -> Iterator[None]:
    """A game says that it has no advice for this table by a plain error."""
    try:
        yield
    except BotsysError as error:
        raise ConflictError(str(error)) if type(error) is BotsysError else error from None
