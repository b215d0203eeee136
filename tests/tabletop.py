"""What the tests of tables share: a lobby in process, loaded dice, and one server of many games."""

import json
import random
import sqlite3
import time
from contextlib import closing
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from servers import running

from botsys.bots.catalog import load_game
from botsys.bots.roster import Roster
from botsys.games.bank import rules
from botsys.models.registry import ModelSet
from botsys.server.tables import dealer
from botsys.server.tables.lobby import Lobby
from botsys.server.tables.schemas import Guest, Move, NewTable
from botsys.server.tables.store import TableStore

EXAMPLES = Path(__file__).parents[1] / "examples"
FORTS, KNAVES = EXAMPLES / "forts.py", EXAMPLES / "knaves.py"
PARTNERS, TALLY = EXAMPLES / "partners.py", Path(__file__).with_name("tally.py")
MARKET, GEMS = TALLY.with_name("market.py"), EXAMPLES.parent / "benchmarks/games/gems.py"
FOUR, LEDUC = "openspiel:connect_four", "openspiel:leduc_poker"
ZOO = "pettingzoo:tictactoe_v3"
ANN, BEN, OPEN, BOT = {"name": "Ann"}, {"name": "Ben"}, {}, {"bot": "bot"}
NEVER, RANDOM = {"bot": "threshold:1e16"}, {"bot": "random"}

_game = cache(load_game)


def lobby_at(path, registry=None, game="bank"):
    """As after a start of the server."""
    roster = Roster(_game(game), registry)
    return Lobby(TableStore(path), lambda name: roster)


@pytest.fixture
def lobby(tmp_path):
    return lobby_at(tmp_path / "tables.sqlite")


@pytest.fixture
def lobby_for(tmp_path):
    def lobby_for(game):
        if str(game).startswith("openspiel"):
            pytest.importorskip("pyspiel")
        lobby = lobby_at(tmp_path / "tables.sqlite", game=game)
        lobby.roster(None).sets["bot"] = ModelSet(None, {})  # As a server has it, untrained.
        return lobby

    return lobby_for


@pytest.fixture
def throw(monkeypatch):
    """Load BANK's dice. The throws repeat once they run out."""

    def load(*throws):
        luck = {rules.dice(np.uint64(number)): number for number in range(36)}
        stream = iter(throws * 1000)
        monkeypatch.setattr(dealer, "_luck", lambda: luck[next(stream)])

    return load


@pytest.fixture
def skip_time(monkeypatch):
    def skip(seconds):
        before = time.time
        monkeypatch.setattr(time, "time", lambda: before() + seconds)

    return skip


def create(lobby, *seats, **options):
    return lobby.create(NewTable(seats=seats, **options))


def stored_ids(lobby):
    with closing(sqlite3.connect(lobby.store.path)) as db:
        return {table_id for (table_id,) in db.execute("SELECT id FROM tables")}


def join(lobby, table, name, token=None):
    return lobby.join(table.id, Guest(name=name, token=token))


def call(lobby, table, seat, what):
    turn = lobby.load(table.id).table.turn
    return lobby.move(table.id, table.tokens[seat], Move(turn=turn, action=what))


def play_out(lobby, table_id, tokens, choose=lambda decision: "bank"):
    while (now := lobby.load(table_id).table).waiting_for:
        token = tokens[now.waiting_for[0]]
        decision = lobby.record(table_id, token, now.last_event).table.you.decision
        lobby.move(table_id, token, Move(turn=now.turn, action=choose(decision)))
    return now


def any_action(decision, rng=random):
    """A legal one, worked out from what a client is told."""
    match decision:
        case {"kind": "yes-no"}:
            return rng.random() < 0.5
        case {"options": options}:
            return rng.choice(options)
        case {"low": low, "high": high}:
            return rng.randint(low, high)
        case {"candidates": candidates, "may_pass": may_pass}:
            return rng.choice([*range(len(candidates)), *[None] * may_pass])
        case {"candidates": candidates, "fewest": fewest, "most": most}:
            most = len(candidates) if most is None else min(most, len(candidates))
            return rng.sample(range(len(candidates)), rng.randint(fewest, most))
        case {"items": items, "slots": slots, "capacity": capacity}:
            return rng.sample([*range(len(slots))] * capacity, len(items))


@pytest.fixture(scope="session")
def parlour(tmp_path_factory):
    """A server for every test that neither stops it nor changes its models."""
    pytest.importorskip("pyspiel")
    games = "bank", "pig", FORTS, KNAVES, PARTNERS, FOUR, TALLY, MARKET, GEMS, LEDUC, ZOO
    with running(tmp_path_factory.mktemp("parlour"), "--game", *games) as server:
        yield server


def open_table(server, *seats, **options):
    """Its path, and its tokens."""
    response = server.http.post("/v1/tables", json={"seats": seats, **options})
    assert response.status_code == 201, response.text
    return f"/v1/tables/{response.json()['id']}", response.json()["tokens"]


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def move(server, url, token, turn, call):
    body = {"turn": turn, "call": call}
    return server.http.post(f"{url}/moves", json=body, headers=bearer(token))


def events_in(response):
    for line in response.iter_lines():
        if line.startswith("data:"):
            yield json.loads(line.removeprefix("data:"))


def check_record(record):
    """Score a game of BANK again from its dice and banks alone."""
    table, scores, pot, roll = record.table, [0] * len(record.table.seats), 0, 0
    assert [event.id for event in record.events] == list(range(1, table.last_event + 1))
    for event in record.events:
        if event.dice:
            safe = roll < table.rules["safe_rolls"]
            after = rules.pot_after(pot, *event.dice, safe, table.rules["seven_bonus"])
            assert (after < 0) == (event.type == "busted")
            pot, roll = (pot if after < 0 else after), roll + 1
        for seat in event.seats if event.type == "banked" else ():
            scores[seat] += pot
        assert [player["score"] for player in event.state["players"]] == scores
        if event.type != "finished":
            assert (event.state["pot"], event.state["roll"]) == (pot, roll)
        if event.type == "round-ended":
            pot = roll = 0
    if table.status == "finished":
        assert sum(event.type == "round-ended" for event in record.events) == table.rounds
        assert table.winners == [n for n, score in enumerate(scores) if score == max(scores)]
