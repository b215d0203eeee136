"""Serving speed. Each function measures (ours, its baseline) a second, in turns in one run."""

import re
import socket
import subprocess
import sys
import time
import timeit
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from urllib.request import urlopen

import numpy as np
import orjson
from fastapi import FastAPI

from botsys import load_bot
from botsys.games.bank.request import SCHEMA

BATCH = 1000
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


def _in_turns(ours: Callable[[], float], baseline: Callable[[], float]) -> tuple[float, float]:
    own, others = zip(*((ours(), baseline()) for _ in range(TURNS)), strict=True)
    return median(own), median(others)


@contextmanager
def _server(*command: str) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    arguments = [sys.executable, "-m", *command, "--port", str(port)]
    with subprocess.Popen(arguments, stdout=subprocess.DEVNULL) as process:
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


if __name__ == "__main__":
    for measure in (in_process, decide_over_http, batch_over_http):
        own, other = measure()
        print(f"{measure.__name__}: {own:,.0f} against {other:,.0f} a second, {own / other:.2f}×")
