"""Stop what a request began when its client leaves."""

import asyncio
from collections.abc import Awaitable
from typing import TypeVar

from fastapi import Request
from starlette.requests import ClientDisconnect

QUICK_SECONDS = 0.05
"""Listening for a disconnection starts only after this long, so quick work never pays for it."""

Result = TypeVar("Result")


async def while_connected(request: Request, work: Awaitable[Result]) -> Result:
    """Await the work, and cancel it if the client leaves first. The body must have been read."""
    task, listening = asyncio.current_task(), list[asyncio.Task[None]]()
    assert task

    def listen() -> None:
        listening.append(asyncio.create_task(_cancel_on_leaving(request, task)))

    timer = asyncio.get_running_loop().call_later(QUICK_SECONDS, listen)
    try:
        return await work
    except asyncio.CancelledError:
        if listening and listening[0].done() and not task.uncancel():
            raise ClientDisconnect from None
        raise
    finally:
        timer.cancel()
        for listener in listening:
            listener.cancel()


async def _cancel_on_leaving(request: Request, task: asyncio.Task[object]) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass
    task.cancel()
