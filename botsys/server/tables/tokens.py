"""A seat's token, as routes take it."""

from typing import Annotated

from fastapi import Depends
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from botsys.server.tables.errors import NotSeatedError

_bearer = HTTPBearer(auto_error=False, scheme_name="SeatToken")


async def _given(
    bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)],
) -> str | None:
    return bearer.credentials if bearer else None


AnyToken = Annotated[str | None, Depends(_given)]


async def _required(token: AnyToken) -> str:
    if token is None:
        raise NotSeatedError("this needs a seat's token, sent as `Authorization: Bearer TOKEN`")
    return token


Token = Annotated[str, Depends(_required)]
