"""How request bodies are read, and their limits."""

import codecs
from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import HTTPException, Request, Response
from fastapi.routing import APIRoute
from pydantic_core import from_json

from botsys.support.errors import TooLargeError

MAX_BODY = 256 * 1024
MAX_BULK_BODY = 32 * 1024 * 1024
MOST_CONTAINERS = 1_000_000
"""The most JSON objects and lists in a body. Parsing many more would cost a gigabyte."""


def parse_json(body: bytes) -> Any:
    """Unlike the standard parser, refuse NaN, lone surrogates and nesting past 200 levels."""
    if len(body) > MOST_CONTAINERS and body.count(b"{") + body.count(b"[") > MOST_CONTAINERS:
        raise TooLargeError(f"the body has over {MOST_CONTAINERS:,} objects and lists")
    try:
        return from_json(body.removeprefix(codecs.BOM_UTF8), allow_inf_nan=False)
    except ValueError as error:
        raise HTTPException(422, f"the body is not valid JSON: {error}") from error


class _StrictRequest(Request):
    async def json(self) -> Any:
        return parse_json(await self.body())


class StrictRoute(APIRoute):
    """The `route_class` of every router: its bodies go through `parse_json`."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_strictly(request: Request) -> Response:
            return await handle(_StrictRequest(request.scope, request.receive))

        return handle_strictly
