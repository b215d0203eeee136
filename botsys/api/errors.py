"""Turn errors into refusals that name their cause."""

import logging

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel

from botsys.support.errors import BotsysError, NotFoundError, TooLargeError

LONGEST_CAUSE = 500
_STATUSES: dict[type, int] = {NotFoundError: 404, TooLargeError: 413}

logger = logging.getLogger(__name__)


class Refusal(BaseModel):
    detail: str


def handle_errors(app: FastAPI) -> None:
    @app.exception_handler(BotsysError)
    async def refused(request: Request, error: BotsysError) -> JSONResponse:
        return _refusal(_STATUSES.get(type(error), 422), str(error))

    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> JSONResponse:
        fault = error.errors()[0]
        field = ".".join(map(str, fault["loc"][1:] or fault["loc"]))
        return _refusal(422, f"{field}: {fault['msg'].removeprefix('Value error, ')}")

    @app.exception_handler(OSError)
    async def cannot_store(request: Request, error: OSError) -> JSONResponse:
        logger.error("%s", error)
        return _refusal(503, f"the server cannot use its data folder: {error.strerror}")


def _refusal(status: int, cause: str) -> JSONResponse:
    # Causes quote input, which may be huge or hold lone surrogates.
    text = cause[:LONGEST_CAUSE].encode(errors="replace").decode()
    return JSONResponse({"detail": text}, status)
