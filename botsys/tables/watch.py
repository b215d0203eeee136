"""Wake a table's followers when it changes, and move it on when no person has to.

A move may reach any process, so something must poll the database. One task does so for all of a
process's followers, and reads only a counter until somebody writes.
"""

import asyncio
import logging
import time
from contextlib import suppress
from functools import partial
from math import inf

from botsys.api.queues import WorkQueue
from botsys.api.turns import Turns
from botsys.support.errors import BotsysError, NotFoundError
from botsys.tables.lobby import Lobby
from botsys.tables.schemas import Table
from botsys.tables.store import Head

POLL_SECONDS = 0.1
RETRY_SECONDS = 10
SEARCHES_AT_ONCE = 16

logger = logging.getLogger(__name__)


class Watch:
    def __init__(self, lobby: Lobby, closing: asyncio.Event, turns: Turns) -> None:
        self._lobby, self._closing, self._turns = lobby, closing, turns
        self._followers: dict[asyncio.Future[int | None], tuple[str, int]] = {}
        self._tending: dict[str, asyncio.Task[Table]] = {}
        self._tended: dict[str, tuple[Head, float]] = {}
        self._timeouts = WorkQueue("ending turns", most_waiting=inf)
        self._searches = WorkQueue("asking bots", threads=SEARCHES_AT_ONCE, most_waiting=inf)

    async def news(self, table_id: str, seen: int) -> int | None:
        """The table's last event, once that is past `seen`; or None if it or the server is gone."""
        future = asyncio.get_running_loop().create_future()
        self._followers[future] = table_id, seen
        try:
            last_event: int | None = await future
            return last_event
        finally:
            del self._followers[future]

    async def settled(self, table: Table) -> Table:
        """The table once its bots have searched. They go on if the caller leaves: others wait."""
        return await asyncio.shield(self.tend(table.id)) if table.thinking else table

    def tend(self, table_id: str) -> asyncio.Task[Table]:
        if table_id not in self._tending:
            self._tending[table_id] = asyncio.create_task(self._move_on(table_id))
            self._tending[table_id].add_done_callback(_log_failure)
        return self._tending[table_id]

    async def run(self) -> None:
        try:
            while True:
                await asyncio.sleep(POLL_SECONDS)
                if self._followers:
                    await self._look()
        finally:
            for task in self._tending.values():
                task.cancel()

    async def _look(self) -> None:
        followers = self._followers.copy()  # A later one's table may be newer than what is read.
        heads = {}
        if not self._closing.is_set():
            with suppress(BotsysError):  # They all reconnect, and are told the cause.
                heads = dict(await asyncio.to_thread(self._lobby.store.heads))
        now = time.time()
        self._tended = {name: last for name, last in self._tended.items() if last[1] > now}
        for future, (table_id, seen) in followers.items():
            head = heads.get(table_id)
            if head is None or head.last_event > seen:
                if not future.done():
                    future.set_result(head.last_event if head else None)
            elif head.due and head.due <= now and self._tended.get(table_id, [None])[0] != head:
                self._tended[table_id] = head, now + RETRY_SECONDS
                self.tend(table_id)

    async def _move_on(self, table_id: str) -> Table:
        """Each search queues anew and is saved, so tables take turns and followers see it."""
        try:
            table = (await self._timeouts.run(partial(self._lobby.load, table_id))).table
            while table.thinking:
                think = partial(self._lobby.think, table_id)
                table = await self._searches.run(partial(self._turns.take, think))
            return table
        finally:
            del self._tending[table_id]


def _log_failure(task: asyncio.Task[Table]) -> None:
    error = None if task.cancelled() else task.exception()
    if error and not isinstance(error, NotFoundError):
        logger.error("A table cannot go on: %s", error)
