"""The routes under /v1/tables."""

import asyncio
from collections.abc import AsyncIterator, Callable
from functools import lru_cache, partial
from typing import Annotated, TypeVar

from anyio import CapacityLimiter, to_thread
from fastapi import APIRouter, Depends, FastAPI, Header, Query, Response
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from fastapi.sse import EventSourceResponse, ServerSentEvent

from botsys.api.bodies import StrictRoute
from botsys.api.errors import refuse_with
from botsys.api.service import Service
from botsys.support.errors import BotsysError
from botsys.tables.coach import Advice, advise
from botsys.tables.dealer import BANK
from botsys.tables.errors import ConflictError, NotSeatedError, StoreError, TooManyTablesError
from botsys.tables.lobby import Lobby
from botsys.tables.review import Review, review
from botsys.tables.schemas import CreatedTable, Guest, Move, NewTable, Record, Table, Ticket
from botsys.tables.static import serve_page
from botsys.tables.store import TableStore

POLL_SECONDS = 0.1
"""Streams poll the database, since a move may reach any process."""

Result = TypeVar("Result")
_bearer = HTTPBearer(auto_error=False, scheme_name="SeatToken")


async def _token(bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]) -> str:
    if bearer is None:
        raise NotSeatedError("this needs a seat's token, sent as `Authorization: Bearer TOKEN`")
    return bearer.credentials


Token = Annotated[str, Depends(_token)]


def install(app: FastAPI, service: Service) -> None:
    lobby = Lobby(TableStore(service.data / "tables.sqlite"), partial(service.roster, BANK.name))
    router = APIRouter(prefix="/v1/tables", tags=["tables"], route_class=StrictRoute)
    slow_threads = CapacityLimiter(2)

    async def aside(work: Callable[[], Result], slow: bool) -> Result:
        """Slow work has its own queue, and leaves the usual threads to other requests."""
        return await to_thread.run_sync(
            work, abandon_on_cancel=True, limiter=slow_threads if slow else None
        )

    @router.post("", status_code=201)
    async def create_table(request: NewTable) -> CreatedTable:
        """The game starts as soon as no seat is open."""
        bots = [lobby.roster().get(seat.bot) for seat in request.seats if seat.bot]
        # Bots alone play their whole game now.
        slow = len(bots) == len(request.seats) or any(bot.slow for bot in bots)
        return await aside(partial(lobby.create, request), slow)

    @router.get("/{table_id}")
    def get_table(table_id: str) -> Table:
        return lobby.load(table_id).table

    @router.post("/{table_id}/seats", status_code=201)
    def join_table(table_id: str, guest: Guest) -> Ticket:
        """Take the first open seat."""
        return lobby.join(table_id, guest.name)

    @router.post("/{table_id}/moves")
    def move(table_id: str, move: Move, token: Token) -> Table:
        """Call for the token's seat. A repeat changes nothing; a stale turn gets 409."""
        return lobby.move(table_id, token, move)

    @router.get("/{table_id}/events", response_class=EventSourceResponse)
    async def follow_table(
        table: Annotated[Table, Depends(get_table)],
        after: Annotated[int, Query(ge=0, description="The last event already seen")] = 0,
        last_event_id: Annotated[int, Header(ge=0)] = 0,
    ) -> AsyncIterator[ServerSentEvent]:
        """Each event's data is a TableEvent. The stream ends with the game."""
        seen = max(after, last_event_id)
        while not service.closing.is_set():
            try:
                table = await to_thread.run_sync(get_table, table.id)
                if seen < table.last_event:
                    news = partial(lobby.store.events, table.id, seen, table.last_event)
                    for event in await to_thread.run_sync(news):
                        seen = event.id
                        yield ServerSentEvent(data=event, id=str(event.id))
            except BotsysError:  # Too late for a status. The client reconnects, and gets one.
                return
            if table.status == "finished":
                return
            await asyncio.sleep(POLL_SECONDS)

    @router.get("/{table_id}/record")
    def download_record(table_id: str, response: Response) -> Record:
        """The table and every event so far."""
        record = lobby.record(table_id)
        file = f"bank-{record.table.id}.json"
        response.headers["Content-Disposition"] = f'attachment; filename="{file}"'
        return record

    @router.get("/{table_id}/coach")
    def coach(table_id: str, token: Token) -> Advice:
        """What ~bot would call from the token's seat, and why."""
        saved = lobby.load(table_id)
        return advise(lobby.roster().get("bot"), saved, saved.seat_of(token))

    @lru_cache(maxsize=16)
    def reviewed(table_id: str) -> Review:
        return review(lobby.record(table_id))

    @router.get("/{table_id}/review")
    async def review_table(table: Annotated[Table, Depends(get_table)]) -> Review:
        """Every call of a finished heads-up game against perfect play. It takes some seconds."""
        return await aside(partial(reviewed, table.id), slow=True)

    app.include_router(router)
    refuse_with(
        app, {NotSeatedError: 401, ConflictError: 409, TooManyTablesError: 429, StoreError: 503}
    )
    serve_page(app)
