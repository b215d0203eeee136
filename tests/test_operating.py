"""Running a server: its metrics and access log, its docs, and searches beside other requests."""

import json
import re
import socket
from contextlib import ExitStack
from importlib.metadata import version

import httpx
import psutil
import pytest
from duel import BID, declare, state
from prometheus_client.parser import text_string_to_metric_families
from servers import ADMIN, TOKEN, running, wait_for

from botsys.games.bank.request import SCHEMA
from botsys.models.registry import ModelRegistry

# Nobody can prove a win in it, so a search takes all its budget. It marks what is searched.
ENDLESS = """
from pathlib import Path
import botsys

class Endless(botsys.PlainGame):
    perfect_information = True
    deal = lambda self, loadouts, rng: [0]
    decision = lambda self, s: None if s[40:] else (len(s) % 2, botsys.YesNo("go"))
    score = lambda self, s, seat: sum(s[1 + seat :: 2])
    observe = lambda self, s, seat: {"moves": len(s)}

    def apply(self, s, yes, rng):
        s.append(rng.random())
        if s[0] and len(s) == 40:
            Path(f"searched-{s[0]}").touch()

    def from_json(self, name):
        return [name]
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("operating")
    (folder / "endless.py").write_text(ENDLESS)
    games = "--game", "bank", declare(folder), "endless.py"
    with running(folder, *games, "--workers", 2, "--access-log") as server:
        yield server


def total(server, name, **labels):
    """On a new connection, which either worker may take."""
    text = server.http.get("/metrics", headers={"Connection": "close"}).text
    samples = (each for family in text_string_to_metric_families(text) for each in family.samples)
    return sum(s.value for s in samples if s.name == name and labels.items() <= s.labels.items())


def test_metrics_count_the_decisions_of_every_worker(server):
    shipped = ModelRegistry().published("bank", "bot")
    workers = psutil.Process(server.process.pid).children()
    workers = [each for each in workers if "spawn_main" in " ".join(each.cmdline())]
    assert len(workers) == 2
    for stopped in workers:
        stopped.suspend()
        try:
            with httpx.Client(base_url=server.url, timeout=120, trust_env=False) as http:
                batch = {"states": [dict(SCHEMA.example)] * 5}
                assert http.post(f"/v1/bots/~BOT@{shipped}/decide-batch", json=batch).is_success
                one = {"game": "duel", "state": state(BID)}
                assert http.post("/v1/bots/bot/decide", json=one).is_success
        finally:
            stopped.resume()
    decisions = "botsys_decisions_total"
    assert total(server, decisions, bot="bot", model_version=shipped, fallback="false") == 10
    assert total(server, decisions, game="duel", model_version="", fallback="true") == 2
    timed = {"route": "/v1/bots/{name}/decide-batch", "status": "200"}
    assert total(server, "botsys_request_duration_seconds_count", **timed) == 2


def test_the_access_log_has_each_request_and_no_token(server):
    server.http.get(f"/no%0Awhere?token={TOKEN}")
    assert re.search(r"^20\S+Z 127.0.0.1 GET /no%0Awhere 404 [\d.]+ms$", server.log, re.MULTILINE)
    assert TOKEN not in server.log
    assert "where" not in server.http.get("/metrics").text


def test_the_docs_load_nothing_from_elsewhere(server):
    links = re.findall(r'(?:src|href)="([^"]*)"', server.http.get("/docs").text)
    assert any(link.endswith(".js") for link in links)
    for link in links:
        assert link.startswith("/")
        assert server.http.get(link).is_success


def test_long_searches_hold_up_nothing_and_end_when_their_clients_leave(server):
    path = "/v1/bots/mcts:1000000/decide"
    with ExitStack() as stack:
        # More than two workers had threads for.
        for name in range(1, 10):
            body = json.dumps({"game": "endless", "state": {"position": name}})
            client = stack.enter_context(socket.create_connection(("127.0.0.1", server.port)))
            head = f"POST {path} HTTP/1.1\r\nHost: here\r\nContent-Length: {len(body)}"
            client.sendall(f"{head}\r\n\r\n{body}".encode())
        wait_for(lambda: len([*server.folder.glob("searched-*")]) == 9, seconds=60)
        short = {"game": "endless", "state": {"position": 0}}
        assert server.http.post("/v1/bots/mcts:20/decide", json=short).is_success
        assert path not in server.log
    wait_for(lambda: server.log.count(f"{path} 499") == 9)

    def none_is_searched():
        for mark in server.folder.glob("searched-*"):
            mark.unlink()
        assert server.http.post("/v1/bots/mcts:200/decide", json=short).is_success
        return not any(server.folder.glob("searched-*"))

    wait_for(none_is_searched, seconds=60)


def test_no_refusal_shows_a_regular_expression(server, botsys, tmp_path, monkeypatch):
    def refusal(method, path, body):
        return server.http.request(method, path, json=body, headers=ADMIN).json()["detail"]

    assert "such as g040-" in refusal("PUT", "/v1/served", {"version": "latest"})
    assert not re.search(r"\^|pattern", refusal("POST", "/v1/training", {"opponents": ["--x"]}))
    (tmp_path / "die.toml").write_text('name = "🎲"', encoding="utf-8")
    assert "name: it must be 1 to 60" in botsys("retrain", "--game", "die.toml", status=1).stderr
    monkeypatch.setenv("BOTSYS_ADMIN_TOKEN", "two words")
    assert "with no space" in botsys("serve", status=1).stderr


def test_the_version_is_shown(botsys):
    assert botsys("--version").stdout == f"botsys {version('botsys')}\n"
