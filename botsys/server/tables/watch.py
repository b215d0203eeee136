"""Wake a table's followers when it changes, and move it on while somebody follows it.

A move may reach any process, so something must poll the database. One task does so for all of a
process's followers, and reads only a counter until somebody writes.
"""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import TypeVar
from weakref import WeakValueDictionary

from botsys.server.scheduler import BusyError, HungError, scheduler
from botsys.server.tables.errors import RulesError
from botsys.server.tables.lobby import Lobby
from botsys.server.tables.saved import LONGEST_THOUGHT
from botsys.server.tables.schemas import Table
from botsys.server.tables.store import Head
from botsys.support.errors import BotsysError, NotFoundError

POLL_SECONDS = 0.1
RETRY_SECONDS = 2 * LONGEST_THOUGHT
"""A step that failed, or whose process died, is tried again after this."""
LINGER_SECONDS = LONGEST_THOUGHT + 1
"""A table counts as followed for this long after it was shown: enough for one search."""

Result = TypeVar("Result")
_Tasks = dict[str, asyncio.Task[None]]

logger = logging.getLogger(__name__)


class Watch:
    def __init__(self, lobby: Lobby, closing: asyncio.Event) -> None:
        self._lobby, self._store, self._closing = lobby, lobby.store, closing
        self._listeners: dict[asyncio.Future[int | None], tuple[str, int]] = {}
        self._followers = Counter[str]()
        self._lingering: dict[str, float] = {}
        self._locks = WeakValueDictionary[str, asyncio.Lock]()
        self._catching_up: _Tasks = {}
        self._thinking: _Tasks = {}
        self._tried: dict[str, tuple[Head, float]] = {}

    async def news(self, table_id: str, seen: int) -> int | None:
        """The table's last event, once that is past `seen`; or None if it or the server is gone."""
        future = asyncio.get_running_loop().create_future()
        self._listeners[future] = table_id, seen
        try:
            with self._following(table_id):
                last_event: int | None = await future
                return last_event
        finally:
            del self._listeners[future]

    async def run_rules(
        self, table_id: str, work: Callable[[], Result], in_background: bool = False
    ) -> Result:
        """Run a job that plays at this table. If it hangs, the table stops."""
        stop = partial(self._lobby.stop, table_id)
        job = scheduler.submit(work, in_background=in_background, on_hang=stop)
        try:
            return await asyncio.wrap_future(job)
        except HungError as error:
            raise RulesError(str(error)) from error

    async def change(self, table_id: str, work: Callable[[], Result]) -> Result:
        """`run_rules`, one job at a time for a table, so retries do not pile up behind a hang."""
        async with self._locks.setdefault(table_id, asyncio.Lock()):
            return await self.run_rules(table_id, work)

    def catch_up(self, table_id: str) -> asyncio.Task[None]:
        """Do what has fallen due at the table."""
        return _started(self._catching_up, table_id, self._catch_up)

    def was_shown(self, table: Table) -> None:
        """Let the table's bots search for a while, so that a client that only polls sees moves."""
        if table.thinking and not table.fault:
            self._lingering[table.id] = time.monotonic() + LINGER_SECONDS
            _started(self._thinking, table.id, partial(self._think, in_background=True))

    async def settled(self, table: Table) -> Table:
        """The table once its bots have searched, in this process or another."""
        with self._following(table.id):
            while table.thinking:
                think = partial(self._think, in_background=False)
                await asyncio.shield(_started(self._thinking, table.id, think))
                table = await self._shown(table.id)
                if table.thinking and await self.news(table.id, table.last_event) is None:
                    return await self._shown(table.id)
        return table

    async def run(self) -> None:
        try:
            while True:
                await asyncio.sleep(POLL_SECONDS)
                self._drop_unfollowed()
                if self._listeners:
                    await self._look()
        finally:
            for task in *self._catching_up.values(), *self._thinking.values():
                task.cancel()

    @contextmanager
    def _following(self, table_id: str) -> Iterator[None]:
        self._followers[table_id] += 1
        try:
            yield
        finally:
            self._followers[table_id] -= 1
            if not self._followers[table_id]:
                del self._followers[table_id]

    def _drop_unfollowed(self) -> None:
        now = time.monotonic()
        self._lingering = {name: until for name, until in self._lingering.items() if until > now}
        for table_id in self._thinking.keys() - self._followers.keys() - self._lingering.keys():
            self._thinking.pop(table_id).cancel()

    async def _look(self) -> None:
        # Listeners added during the read must wait: their tables may be newer than the result.
        listeners = self._listeners.copy()
        heads = {}
        if not self._closing.is_set():
            with suppress(BotsysError):  # Every listener gets None, reconnects, and is told why.
                heads = dict(await asyncio.to_thread(self._store.heads, set(self._followers)))
        now = time.time()
        self._tried = {name: last for name, last in self._tried.items() if last[1] > now}
        for future, (table_id, seen) in listeners.items():
            head = heads.get(table_id)
            if head is None or head.last_event > seen:
                if not future.done():
                    future.set_result(head.last_event if head else None)
            elif head.due and head.due <= now and self._tried.get(table_id, [None])[0] != head:
                self._tried[table_id] = head, now + RETRY_SECONDS
                self.catch_up(table_id)

    async def _shown(self, table_id: str) -> Table:
        return (await asyncio.to_thread(self._store.load, table_id)).seen_by(None)

    async def _catch_up(self, table_id: str) -> None:
        self.was_shown((await self.change(table_id, partial(self._lobby.load, table_id))).table)

    async def _think(self, table_id: str, in_background: bool) -> None:
        """Run pending searches, each as a job that is saved, so that followers see every move."""
        table, think = await self._shown(table_id), partial(self._lobby.think, table_id)
        while table.thinking:
            if not await asyncio.to_thread(self._store.claim, table, RETRY_SECONDS):
                return
            try:
                table = await self.run_rules(table_id, think, in_background)
            except asyncio.CancelledError:
                with suppress(BotsysError):
                    await asyncio.to_thread(self._store.release, table)
                raise


def _started(
    tasks: _Tasks, table_id: str, work: Callable[[str], Coroutine[None, None, None]]
) -> asyncio.Task[None]:
    """The table's task in `tasks`. If there is none, start `work` as that task."""

    def finish(task: asyncio.Task[None]) -> None:
        if tasks.get(table_id) is task:
            del tasks[table_id]
        error = None if task.cancelled() else task.exception()
        if error and not isinstance(error, NotFoundError | RulesError | BusyError):
            logger.error("Table %s cannot go on: %s", table_id, error)

    if table_id not in tasks:
        tasks[table_id] = asyncio.create_task(work(table_id))
        tasks[table_id].add_done_callback(finish)
    return tasks[table_id]
