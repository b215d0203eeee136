"""Real server processes on free loopback ports, and a server in the test's own process."""

import os
import re
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from http.client import HTTPResponse

import httpx
import orjson
import psutil
import pytest
from fastapi.testclient import TestClient

from botsys.server.app import create_app
from botsys.server.settings import server_settings

TOKEN = "test-admin-token"
ADMIN = {"Authorization": f"Bearer {TOKEN}"}
SERVE = (sys.executable, "-m", "botsys", "serve")
SHOW_DEPRECATIONS = {"PYTHONWARNINGS": "default::DeprecationWarning"}
OUR_DEPRECATION = r"/(?:botsys|trainers)/(?!\S*site-packages)\S+\.py:\d+: \w*(?:Deprecat|Future).*"


def wait_for(condition, seconds=120):
    """Poll until `condition()` is true, and return its value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.05)
    return value


class Server:
    """`botsys serve` run from `folder`, so that its data lands in `folder / "data"`."""

    def __init__(self, folder, *arguments, env=None, command=SERVE):
        self.folder, self.port = folder, 0
        self._command = [*map(str, (*command, *arguments))]
        own = {"BOTSYS_ADMIN_TOKEN": TOKEN, "OPENBLAS_NUM_THREADS": "1"}  # It starts sooner so.
        self._env = {**os.environ, **own, **SHOW_DEPRECATIONS, **(env or {})}
        self._log = folder / f"server-{os.urandom(4).hex()}.log"

    @property
    def log(self):
        return self._log.read_text()

    def start(self):
        """Start it and wait until it answers. After `stop` or `kill`, it takes the same port."""
        with self._log.open("w") as log:
            command = [*self._command, "--port", str(self.port)]
            self.process = subprocess.Popen(
                command, cwd=self.folder, env=self._env, stdout=log, stderr=log
            )
        self.port = int(wait_for(self._announced_port))
        self.url = f"http://127.0.0.1:{self.port}"
        self.http = httpx.Client(base_url=self.url, timeout=120, trust_env=False)
        assert self.http.get("/healthz").status_code == 200

    def kill(self):
        self.process.kill()
        self.stop()

    def stop(self):
        if hasattr(self, "http"):
            self.http.close()
        self.process.terminate()
        try:
            self.process.wait(30)
        finally:
            self.process.kill()

    def _announced_port(self):
        assert self.process.poll() is None, self.log
        found = re.search(r"http://127\.0\.0\.1:(\d+)", self.log)
        return found and found[1]


@contextmanager
def running(folder, *arguments, **options):
    """A started server, for fixtures of any scope."""
    server = Server(folder, *arguments, **options)
    try:
        server.start()
        yield server
    finally:
        server.stop()
    assert not re.findall(OUR_DEPRECATION, server.log)


@contextmanager
def asking(server, path, body, times):
    """Clients that send a request, never read the answer, and then leave."""
    content = orjson.dumps(body)
    head = f"POST {path} HTTP/1.1\r\nHost: x\r\nContent-Type: application/json\r\n"
    with ExitStack() as clients:
        for _ in range(times):
            client = clients.enter_context(socket.create_connection(("127.0.0.1", server.port)))
            client.sendall(f"{head}Content-Length: {len(content)}\r\n\r\n".encode() + content)
        yield


def offer_http2(server, path, body, is_chunked=False):
    """Post three times on one connection, as Java's stock client does. Gives statuses and bodies.

    The first body is sent with its head, the second after it, and the third byte by byte.
    """
    content = orjson.dumps(body)
    size = b"Transfer-encoding: chunked" if is_chunked else b"Content-Length: %d" % len(content)
    content = b"%x\r\n%s\r\n0\r\n\r\n" % (len(content), content) if is_chunked else content
    head = (
        b"POST %s HTTP/1.1\r\nConnection: Upgrade, HTTP2-Settings\r\n%s\r\nHost: 127.0.0.1\r\n"
        b"HTTP2-Settings: AAEAAEAAAAIAAAABAAMAAABkAAQBAAAAAAUAAEAA\r\nUpgrade: h2c\r\n"
        b"User-Agent: Java-http-client/17\r\nContent-Type: application/json\r\n\r\n"
    ) % (path.encode(), size)
    answers = []
    with socket.create_connection(("127.0.0.1", server.port), timeout=30) as client:
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        for parts in [head + content], [head, content], [bytes([n]) for n in head + content]:
            for part in parts:
                client.sendall(part)
            (answer := HTTPResponse(client)).begin()
            answers.append((answer.status, orjson.loads(answer.read())))
    return answers


def is_idle(server):
    return psutil.Process(server.process.pid).cpu_percent(0.3) < 10


def client_for(**settings):
    """A client, for a test of answers alone. A real server takes seconds to start."""
    return TestClient(create_app(server_settings(admin_token=TOKEN, **settings)))


@pytest.fixture
def serve(tmp_path):
    """Start servers from `tmp_path`, as in `serve("--workers", 2)`. They stop after the test."""
    with ExitStack() as stack:
        yield lambda *arguments, **options: stack.enter_context(
            running(tmp_path, *arguments, **options)
        )
