"""What an operator sees of the requests: `/metrics`, and the access log."""

import sys
import time
from datetime import UTC, datetime
from urllib.parse import quote

from fastapi import FastAPI, Response
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from botsys.server.service import Service


def install(app: FastAPI, service: Service) -> None:
    @app.get("/metrics", include_in_schema=False)
    def metrics() -> Response:
        return Response(service.metrics.text(), media_type=CONTENT_TYPE_LATEST)

    app.add_middleware(_Timing, service)


class _Timing:
    """Middleware that times a request until its response starts, since a stream may never end."""

    def __init__(self, app: ASGIApp, service: Service) -> None:
        self._app, self._service = app, service

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        arrived, has_started = time.perf_counter(), False

        async def send_timed(message: Message) -> None:
            nonlocal has_started
            if message["type"] == "http.response.start":
                has_started = True
                self._record(scope, message["status"], time.perf_counter() - arrived)
            await send(message)

        try:
            return await self._app(scope, receive, send_timed)
        finally:
            if not has_started:
                self._record(scope, 500, time.perf_counter() - arrived)

    def _record(self, scope: Scope, status: int, seconds: float) -> None:
        self._service.metrics.observe(getattr(scope.get("route"), "path", ""), status, seconds)
        if self._service.settings.access_log:
            # Unlike uvicorn's access log, this leaves out the query, which may hold a token.
            now, client = datetime.now(UTC), (scope.get("client") or "-")[0]
            asked = f"{scope['method']} {quote(scope['path'], safe='/:@')}"
            sys.stderr.write(f"{now:%FT%TZ} {client} {asked} {status} {1000 * seconds:.1f}ms\n")
