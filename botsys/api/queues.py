"""Slow work runs in threads, each kind in a queue of its own, and stops when its client leaves."""

import asyncio
import threading
from collections.abc import Callable
from typing import TypeVar

from anyio import CapacityLimiter, to_thread
from fastapi import HTTPException, Request

from botsys.engine.deadline import Abandoned, until
from botsys.support.authors import placing_errors

CLIENT_LEFT = 499
"""nginx's status for this. Only an access log sees it."""

Result = TypeVar("Result")


class WorkQueue:
    def __init__(self, doing: str, threads: int = 2, most_waiting: float = 8) -> None:
        """`doing` completes "the server is busy ..."."""
        self._doing, self._most_waiting = doing, most_waiting
        self._threads = CapacityLimiter(threads)

    async def run(self, work: Callable[[], Result]) -> Result:
        """If this is cancelled, the work stops at its next `stop_if_abandoned`."""
        if self._threads.statistics().tasks_waiting >= self._most_waiting:
            raise HTTPException(429, f"the server is busy {self._doing}", {"Retry-After": "5"})
        abandoned = threading.Event()

        def attend() -> Result:
            try:
                with until(abandoned):
                    return placing_errors(work)()
            except Abandoned:
                raise HTTPException(CLIENT_LEFT) from None

        try:
            return await to_thread.run_sync(attend, limiter=self._threads, abandon_on_cancel=True)
        finally:
            abandoned.set()

    async def serve(self, request: Request, work: Callable[[], Result]) -> Result:
        """Run it for as long as the request's client waits."""
        working, leaving = asyncio.create_task(self.run(work)), asyncio.create_task(_left(request))
        try:
            await asyncio.wait((working, leaving), return_when=asyncio.FIRST_COMPLETED)
            if not working.done():
                raise HTTPException(CLIENT_LEFT)
            return working.result()
        finally:
            working.cancel()
            leaving.cancel()


async def _left(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass
