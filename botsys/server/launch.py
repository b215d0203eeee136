"""Run the app under uvicorn, in one process or several."""

import gc
import logging
import os
import socket
import sys
from contextlib import suppress
from functools import partial

import uvicorn
from fastapi import FastAPI
from uvicorn.supervisors import Multiprocess

from botsys.server.app import app_for, create_app
from botsys.server.metrics import shared_by_workers
from botsys.server.service import Service
from botsys.server.settings import ServerSettings
from botsys.support.errors import BotsysError

SHUTDOWN_SECONDS = 3


def serve(settings: ServerSettings) -> None:
    configure = partial(
        uvicorn.Config,
        log_level="warning",
        access_log=False,  # uvicorn's log would show the admin token in the link.
        server_header=False,
        timeout_graceful_shutdown=SHUTDOWN_SECONDS,
    )
    with _listen(settings) as listener:
        # Built even if workers build their own, so that a fault is reported once, and plainly.
        app = create_app(settings)
        print(f"Serving on {_link(settings, listener.getsockname()[1])}", flush=True)
        if settings.workers == 1:
            with suppress(KeyboardInterrupt):  # Ctrl-C is the usual way to stop a server.
                uvicorn.Server(configure(_tuned(app))).run([listener])
        else:
            factory = partial(_worker_app, settings, os.getpid())
            config = configure(
                factory, factory=True, workers=settings.workers, timeout_worker_healthcheck=60
            )
            with shared_by_workers():
                Multiprocess(config, [listener]).run()


def _worker_app(settings: ServerSettings, parent: int) -> FastAPI:
    from botsys.support.workers import follow

    follow(parent)
    logging.basicConfig(format="%(message)s")
    return _tuned(app_for(Service(settings)))


def _tuned(app: FastAPI) -> FastAPI:
    """Keep the event loop prompt while threads work on batches, races and solves."""
    sys.setswitchinterval(0.001)
    # Garbage collections set off by a large body would take twice as long as parsing it.
    gc.freeze()
    gc.set_threshold(200_000)
    return app


def _listen(settings: ServerSettings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        return socket.create_server((settings.host, settings.port), family=family)
    except OSError as error:
        raise BotsysError(
            f"cannot listen on port {settings.port} of {settings.host}: "
            f"{str(error.strerror).partition(' (')[0]}; choose another with --port or --host"
        ) from error


def _link(settings: ServerSettings, port: int) -> str:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(settings.host, settings.host)
    link = f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"
    # A token that the operator chose is a secret of theirs, and stays out of the log.
    return f"{link}?token={settings.admin_token}" if settings.token_is_generated else link
