"""The routes under /v1/tables."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import lru_cache, partial
from typing import Any

from anyio import to_thread
from fastapi import APIRouter, FastAPI, Request

from botsys.engine.presenter import Json
from botsys.server.http.bodies import StrictRoute
from botsys.server.http.clients import while_connected
from botsys.server.http.errors import refuse_with
from botsys.server.scheduler import scheduler
from botsys.server.service import Service
from botsys.server.tables import following
from botsys.server.tables.errors import (
    ConflictError,
    NotAllowedError,
    NotSeatedError,
    StoreError,
    TooManyTablesError,
)
from botsys.server.tables.lobby import Lobby
from botsys.server.tables.rematch import play_again
from botsys.server.tables.schemas import (
    CreatedTable,
    Guest,
    Hint,
    Move,
    NewTable,
    StandIn,
    Table,
    Ticket,
)
from botsys.server.tables.store import TableStore
from botsys.server.tables.tokens import Token
from botsys.server.tables.watch import Watch
from botsys.support.errors import BotsysError

STATUSES: dict[type[BotsysError], int] = {
    NotSeatedError: 401,
    NotAllowedError: 403,
    ConflictError: 409,
    TooManyTablesError: 429,
    StoreError: 503,
}


def install(app: FastAPI, service: Service) -> None:
    lobby = Lobby(TableStore(service.data / "tables.sqlite"), service.roster)
    watch = Watch(lobby, service.closing)
    service.metrics.count_open_tables = lobby.store.count_open
    router = APIRouter(prefix="/v1/tables", tags=["tables"], route_class=StrictRoute)
    _add_seating(router, lobby, watch, service.settings.is_admin)
    _add_play(router, lobby, watch)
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
    async def seated(ticket: Ticket) -> Ticket:
        watch.was_shown((await to_thread.run_sync(lobby.store.load, ticket.table)).table)
        return ticket

    @router.post("", status_code=201)
    async def create_table(request: Request, body: NewTable) -> CreatedTable:
        """The game starts as soon as no seat is open."""
        table = await while_connected(request, scheduler.run(partial(lobby.create, body)))
        # Only this response has the tokens, so send it without waiting for a bot's search.
        watch.was_shown(table)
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
        """Take an open seat, or the one that the guest's token has already."""
        return await seated(await watch.change(table_id, partial(lobby.join, table_id, guest)))

    @router.put("/{table_id}/seats/{seat}")
    async def give_seat_to_bot(
        request: Request, table_id: str, seat: int, body: StandIn, token: Token
    ) -> Table:
        """A person may give up their own seat, and the host any."""
        give = partial(lobby.give_to_bot, table_id, token, seat, body.bot)
        table = await while_connected(request, watch.run_rules(table_id, give))
        return await while_connected(request, watch.settled(table))

    @router.delete("/{table_id}/seats/{seat}")
    async def reopen_seat(table_id: str, seat: int, token: Token) -> Table:
        """Let whoever has the link take this seat. It takes the host's token."""
        return await watch.change(table_id, partial(lobby.reopen, table_id, token, seat))

    @router.post("/{table_id}/start")
    async def start_table(request: Request, table_id: str, token: Token) -> Table:
        """Start without the open and the held seats. It takes the host's token."""
        table = await watch.change(table_id, partial(lobby.start_early, table_id, token))
        return await while_connected(request, watch.settled(table))

    @router.post("/{table_id}/rematch")
    async def rematch(request: Request, table_id: str, token: Token) -> Ticket:
        """Sit down, with the same token, at the one table of this group's next game."""
        again = partial(play_again, lobby, table_id, token)
        return await seated(await while_connected(request, scheduler.run(again)))


def _add_play(router: APIRouter, lobby: Lobby, watch: Watch) -> None:
    remembered = lru_cache(maxsize=16)(lobby.review)

    def reviewed(table_id: str) -> Json:
        lobby.store.load(table_id)  # A table that is gone has no review.
        return remembered(table_id)

    @router.post("/{table_id}/moves")
    async def move(request: Request, table_id: str, move: Move, token: Token) -> Table:
        """Move for the token's seat. A repeat changes nothing; a stale turn gets 409."""
        table = await watch.change(table_id, partial(lobby.move, table_id, token, move))
        return await while_connected(request, watch.settled(table))

    @router.get("/{table_id}/hint")
    async def hint(request: Request, table_id: str, token: Token) -> Hint:
        """What ~bot would do in the token's seat."""
        return await while_connected(request, scheduler.run(partial(lobby.hint, table_id, token)))

    @router.get("/{table_id}/coach")
    async def coach(request: Request, table_id: str, token: Token) -> dict[str, Any]:
        """What to call from the token's seat, each call's chance of winning, and why. In BANK."""
        return await while_connected(request, _advice(partial(lobby.coach, table_id, token)))

    @router.get("/{table_id}/review")
    async def review_table(request: Request, table_id: str) -> dict[str, Any]:
        """What the calls of a finished game of BANK cost, and why. It takes seconds."""
        return await while_connected(request, _advice(partial(reviewed, table_id)))


async def _advice(work: Callable[[], Json]) -> Json:
    """Run a coach's or a review's job. A bare BotsysError means "no advice here", and gets 409."""
    try:
        return await scheduler.run(work)
    except BotsysError as error:
        if type(error) is BotsysError:
            raise ConflictError(str(error)) from error
        raise
