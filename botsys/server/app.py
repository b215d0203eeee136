"""Put the server together."""

import asyncio
import signal
import threading
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from importlib.metadata import version
from types import FrameType

from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware
from fastapi_offline import FastAPIOffline

from botsys.server.http import monitoring
from botsys.server.http.bodies import MAX_BODY, StrictRoute
from botsys.server.http.errors import Refusal, handle_errors
from botsys.server.http.upgrades import ignore_upgrade_offers
from botsys.server.routes import bots, comparing, decide, episodes, page, snapshots, training
from botsys.server.service import Service
from botsys.server.settings import ServerSettings
from botsys.server.tables import routes as tables
from botsys.training.folders import RunFolders
from botsys.training.logs import log_files


def create_app(settings: ServerSettings) -> FastAPI:
    if settings.mode == "retrain":
        _retrain(settings)
    service = Service(settings)
    service.check_models()
    return app_for(service)


def _retrain(settings: ServerSettings) -> None:
    """Refit the games that have logs. If none has, try the first, to raise the usual error."""
    from botsys.training.retraining import retrain

    games = settings.load_games().values()
    runs = [RunFolders.of(game, settings.models, settings.data) for game in games]
    for folders in [run for run in runs if log_files(run.logs, run.game.slug)] or runs[:1]:
        retrain(folders)


def app_for(service: Service) -> FastAPI:
    """The app, without the retraining and model checks that `create_app` does only once."""
    settings = service.settings
    ignore_upgrade_offers()

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        _pass_on_stop_signals(service.closing)
        service.warm_up()
        async with AsyncExitStack() as stack:
            stack.callback(asyncio.create_task(service.watch()).cancel)
            for part in service.lifespans:
                await stack.enter_async_context(part())
            yield
            service.closing.set()

    app = FastAPIOffline(  # Serves the scripts of /docs itself, with no CDN.
        title="botsys",
        summary="Tiny, fast, strong bots for turn-based games",
        version=version("botsys"),
        lifespan=lifespan,
        max_body_size=MAX_BODY,
        responses={"4XX": {"model": Refusal, "description": "Refused, with the cause"}},
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False},
    )
    app.router.route_class = StrictRoute
    handle_errors(app, service.hide_folders)
    if settings.cors_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=settings.cors_origins,
            allow_methods=["*"],
            allow_headers=["*"],
        )
    monitoring.install(app, service)
    for routes in (decide, bots, comparing, snapshots, training, episodes):
        routes.install(app.router, service)
    page.install(app, service)
    tables.install(app, service)
    return app


def _pass_on_stop_signals(closing: asyncio.Event) -> None:
    """Set `closing` on SIGINT or SIGTERM, so that event streams can end.

    uvicorn starts an app's shutdown only after its streams have ended, which is too late for that.
    """
    if threading.current_thread() is not threading.main_thread():
        return
    loop = asyncio.get_running_loop()
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}

    def stop(number: int, frame: FrameType | None) -> None:
        loop.call_soon_threadsafe(closing.set)
        if callable(handler := handlers[signal.Signals(number)]):
            handler(number, frame)

    for number, handler in handlers.items():
        if callable(handler):
            signal.signal(number, stop)
