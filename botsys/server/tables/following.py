"""The routes by which a table is read: once, or as it goes on."""

import asyncio
import re
import sys
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Annotated

from anyio import to_thread
from fastapi import (
    APIRouter,
    Depends,
    Header,
    HTTPException,
    Query,
    Response,
    WebSocket,
    WebSocketDisconnect,
)
from fastapi.sse import EventSourceResponse, ServerSentEvent

from botsys.server.tables.lobby import Lobby
from botsys.server.tables.schemas import Record, SeenTable
from botsys.server.tables.tokens import AnyToken
from botsys.server.tables.watch import Watch
from botsys.support.errors import BotsysError

HEARTBEAT_SECONDS = 10
CATCH_UP_SECONDS = 2
"""How long a read waits for a missed deadline to be enforced. Then it shows what is stored."""
_ENDED = "finished", "stopped"

After = Annotated[int, Query(ge=0, description="The last event already seen")]


def install(router: APIRouter, lobby: Lobby, watch: Watch) -> None:
    async def read(table_id: str, token: str | None, after: int) -> Record:
        record = await to_thread.run_sync(lobby.record, table_id, token, after)
        if lobby.is_due(record.table):
            await asyncio.wait([watch.catch_up(table_id)], timeout=CATCH_UP_SECONDS)
            record = await to_thread.run_sync(lobby.record, table_id, token, after)
        watch.was_shown(record.table)
        return record

    @router.get("/{table_id}")
    async def get_table(table_id: str, token: AnyToken) -> SeenTable:
        """With a seat's token, also what only that seat may see."""
        return (await read(table_id, token, sys.maxsize)).table

    @router.get("/{table_id}/record")
    async def download_record(
        table_id: str, token: AnyToken, response: Response, after: After = 0
    ) -> Record:
        """The table and its events so far."""
        record = await read(table_id, token, after)
        file = re.sub(r"[^\w.]+", "-", f"{record.table.game}-{table_id}.json", flags=re.ASCII)
        response.headers["Content-Disposition"] = f'attachment; filename="{file}"'
        response.headers["Cache-Control"] = "no-store"
        response.headers["Server-Time"] = f"{time.time():.3f}"  # `Date` counts whole seconds.
        return record

    async def last_seen(
        table: Annotated[SeenTable, Depends(get_table)],
        after: After = 0,
        last_event_id: Annotated[int, Header(ge=0)] = 0,
    ) -> int:
        seen = max(after, last_event_id)
        if table.status in _ENDED and seen >= table.last_event:
            raise HTTPException(204)  # After any other answer, an EventSource connects again.
        return seen

    @router.get(
        "/{table_id}/events",
        response_class=EventSourceResponse,
        responses={204: {"description": "The game has ended, and every event has been seen"}},
    )
    async def follow_table(
        table_id: str, token: AnyToken, seen: Annotated[int, Depends(last_seen)]
    ) -> AsyncIterator[ServerSentEvent]:
        """Each event's data is a TableEvent. The stream ends with the game."""
        with suppress(BotsysError):  # Too late for a status. The client reconnects, and gets one.
            while True:
                record = await read(table_id, token, seen)
                for event in record.events:
                    yield ServerSentEvent(data=event, id=str(event.id))
                seen = max(seen, record.table.last_event)
                is_over = record.table.status in _ENDED
                if is_over or await watch.news(table_id, record.table.last_event) is None:
                    return

    @router.websocket("/{table_id}/bell")
    async def ring(socket: WebSocket, table_id: str) -> None:
        """Sends the last event's id, whenever that changes and as a heartbeat.

        Browsers allow six streams to a server, and then hold back every other request. They do
        not count sockets.
        """
        await socket.accept()
        last: int | None = -1
        # Sending to a client that has left may raise either error.
        with suppress(WebSocketDisconnect, RuntimeError):
            while last is not None:
                with suppress(TimeoutError):
                    last = await asyncio.wait_for(watch.news(table_id, last), HEARTBEAT_SECONDS)
                await (socket.close() if last is None else socket.send_text(str(last)))
