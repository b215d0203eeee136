"""Turn errors into refusals that name their cause."""

import logging
from collections.abc import Callable, Mapping
from functools import partial

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.requests import ClientDisconnect

from botsys.server.scheduler import BusyError
from botsys.support.authors import AuthorError
from botsys.support.errors import (
    BotsysError,
    CannotWriteError,
    NotFoundError,
    TooLargeError,
    fault_in_words,
)

LONGEST_CAUSE = 500
CLIENT_LEFT = 499
"""nginx's status for a client that disconnected. Only the access log and the metrics see it."""
RULES_FAILED = "the game's rules failed; the server's log has the details"
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "5"}}

logger = logging.getLogger(__name__)


class Refusal(BaseModel):
    detail: str


def refuse_with(app: FastAPI, statuses: Mapping[type[BotsysError], int]) -> None:
    """Answer each of these errors with its status and its message."""

    async def refuse(status: int, request: Request, error: Exception) -> JSONResponse:
        return _refusal(status, app.state.hide_folders(str(error)))

    for kind, status in statuses.items():
        app.add_exception_handler(kind, partial(refuse, status))


def handle_errors(app: FastAPI, hide_folders: Callable[[str], str]) -> None:
    app.state.hide_folders = hide_folders
    refuse_with(app, {BotsysError: 422, NotFoundError: 404, TooLargeError: 413, BusyError: 429})

    @app.exception_handler(AuthorError)
    async def rules_failed(request: Request, error: AuthorError) -> JSONResponse:
        """Keep the message from the client: it names the author's file, and may quote secrets."""
        # A refusal by botsys, raised inside the author's code.
        if isinstance(error.__cause__, BotsysError):
            return _refusal(422, hide_folders(str(error.__cause__)))
        logger.error("%s", error)
        return _refusal(422, RULES_FAILED)

    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> JSONResponse:
        fault = error.errors()[0]
        if isinstance(error.body, bytes):  # FastAPI parses only a body that is declared as JSON.
            return _refusal(422, "send the body as JSON, with `Content-Type: application/json`")
        return _refusal(422, fault_in_words(fault["loc"][1:] or fault["loc"], fault["msg"]))

    @app.exception_handler(ClientDisconnect)
    async def abandoned(request: Request, error: ClientDisconnect) -> JSONResponse:
        return _refusal(CLIENT_LEFT, "the client left before the answer")

    @app.exception_handler(OSError)
    @app.exception_handler(CannotWriteError)
    async def cannot_store(request: Request, error: OSError | CannotWriteError) -> JSONResponse:
        logger.error("%s", error)
        return _refusal(503, f"the server cannot use its data folder: {error.strerror}")


def _refusal(status: int, cause: str) -> JSONResponse:
    # Causes quote input, which may be huge or hold lone surrogates.
    text = cause[:LONGEST_CAUSE].encode(errors="replace").decode()
    return JSONResponse({"detail": text}, status, _HEADERS.get(status))
