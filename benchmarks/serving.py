"""Serving speed. Each function measures (ours, its baseline) a second, in turns in one run."""

import re
import socket
import subprocess
import sys
import time
import timeit
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from urllib.request import urlopen

import httpx
import numpy as np
import orjson
import psutil
from fastapi import FastAPI

from botsys import load_bot
from botsys.games.bank.request import SCHEMA

BATCH = STREAMS = 1000
TURNS, SECONDS = 3, 2

_BOTSYS = ("botsys", "serve")
_EMPTY = (
    *("uvicorn", "serving:empty", "--app-dir", str(Path(__file__).resolve().parent)),
    *("--log-level", "warning", "--no-access-log"),
)
_ONE = {"game": "bank", "state": SCHEMA.example}
_MANY = {"game": "bank", "states": [{**SCHEMA.example, "pot": 20 + n} for n in range(BATCH)]}

empty = FastAPI()


@empty.post("/empty")
async def nothing() -> None:
    return None


def in_process() -> tuple[float, float]:
    """Decisions from a checked state to an action, and one-row calls of `predict_proba`."""
    from sklearn.linear_model import LogisticRegression

    rows = np.random.default_rng(0).normal(size=(100, 18))
    estimator = LogisticRegression().fit(rows, rows[:, 0] > 0)
    ours = partial(load_bot("bot").decide, SCHEMA.example)
    baseline = partial(estimator.predict_proba, rows[:1])

    def rate(call: Callable[[], object]) -> float:
        return 1000 / min(timeit.repeat(call, timer=time.process_time, repeat=5, number=1000))

    return _in_turns(partial(rate, ours), partial(rate, baseline))


def decide_over_http() -> tuple[float, float]:
    """Requests under wrk to `decide`, and to an empty FastAPI route that is sent the same body."""
    with _server(*_BOTSYS) as ours, _server(*_EMPTY) as baseline:
        return _in_turns(
            partial(_wrk, f"{ours}/v1/bots/bot/decide", _ONE),
            partial(_wrk, f"{baseline}/empty", _ONE),
        )


def batch_over_http() -> tuple[float, float]:
    """Decisions under wrk through `decide-batch`, BATCH at a time, and through `decide`."""
    with _server(*_BOTSYS) as url:
        return _in_turns(
            lambda: BATCH * _wrk(f"{url}/v1/bots/bot/decide-batch", _MANY, connections=2),
            partial(_wrk, f"{url}/v1/bots/bot/decide", _ONE),
        )


def moves_beside_streams() -> tuple[float, float]:
    """Moves at a table with STREAMS idle event streams open at another, and with none."""
    with _server(*_BOTSYS) as url:

        def among(streams: int) -> float:
            with _streams(url, streams):
                return _moves(url)

        return _in_turns(partial(among, STREAMS), partial(among, 0))


def idle_cpu() -> tuple[float, float]:
    """The server's CPU milliseconds with STREAMS idle event streams, and with one."""
    with _server(*_BOTSYS) as url:
        (server,) = (child for child in psutil.Process().children() if "serve" in child.cmdline())

        def among(streams: int) -> float:
            with _streams(url, streams):
                return 10 * float(server.cpu_percent(2 * SECONDS))

        return _in_turns(partial(among, STREAMS), partial(among, 1))


@contextmanager
def _streams(url: str, count: int) -> Iterator[None]:
    table = httpx.post(f"{url}/v1/tables", json={"seats": [{"name": "Ann"}, {}]}).json()
    request = f"GET /v1/tables/{table['id']}/events HTTP/1.1\r\nHost: x\r\n\r\n".encode()
    with ExitStack() as streams:
        for _ in range(count):
            address = "127.0.0.1", httpx.URL(url).port
            stream, heard = streams.enter_context(socket.create_connection(address)), b""
            stream.sendall(request)
            while b"joined" not in heard:
                heard += stream.recv(4096)
        yield
    time.sleep(1)  # For the server to see them go.


def _moves(url: str, count: int = 200) -> float:
    with httpx.Client(base_url=f"{url}/v1/tables") as client:
        seats = [{"name": "Ann"}, {"bot": "threshold"}]
        table = client.post(f"{url}/v1/tables", json={"seats": seats, "rounds": 100}).json()
        client.headers["Authorization"] = f"Bearer {table['tokens'][0]}"
        started = time.perf_counter()
        for turn in range(1, count + 1):
            move = {"turn": turn, "action": "roll"}
            client.post(f"/{table['id']}/moves", json=move).raise_for_status()
        return count / (time.perf_counter() - started)


def _in_turns(ours: Callable[[], float], baseline: Callable[[], float]) -> tuple[float, float]:
    own, others = zip(*((ours(), baseline()) for _ in range(TURNS)), strict=True)
    return median(own), median(others)


@contextmanager
def _server(*command: str) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    arguments = [sys.executable, "-m", *command, "--port", str(port)]
    with (
        TemporaryDirectory() as folder,
        subprocess.Popen(arguments, stdout=subprocess.DEVNULL, cwd=folder) as process,
    ):
        try:
            while process.poll() is None and not _is_listening(port):
                time.sleep(0.1)
            url = f"http://127.0.0.1:{port}"
            urlopen(f"{url}/openapi.json").close()  # Waits for the end of its start-up.
            yield url
        finally:
            process.terminate()


def _is_listening(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def _wrk(url: str, body: object, connections: int = 16) -> float:
    with TemporaryDirectory() as folder:
        script = Path(folder) / "post.lua"
        script.write_text(
            'wrk.method = "POST"\nwrk.headers["Content-Type"] = "application/json"\n'
            f"wrk.body = [=[{orjson.dumps(body).decode()}]=]\n"
        )
        command = ["wrk", "-t1", f"-c{connections}", f"-d{SECONDS}s", "-s", str(script), url]
        report = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    found = re.search(r"Requests/sec:\s*([\d.]+)", report)
    if not found or "Non-2xx" in report:
        raise RuntimeError(f"requests to {url} failed:\n{report}")
    return float(found[1])
