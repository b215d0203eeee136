"""What the tables' database keeps, for how long, and in which formats."""

import json
import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest
from tabletop import (
    ANN,
    BEN,
    BOT,
    NEVER,
    OPEN,
    call,
    check_record,
    create,
    lobby_at,
    play_out,
    stored_ids,
)

from botsys.migrations import tables as layout
from botsys.models.registry import ModelRegistry
from botsys.server.tables import store
from botsys.server.tables.errors import StoreError, TooManyTablesError
from botsys.server.tables.schemas import Move
from botsys.server.tables.store import DAY
from botsys.support.errors import NotFoundError

FIXTURES = Path(__file__).parent / "fixtures"


def test_idle_tables_expire_and_take_their_events_and_models_along(lobby, skip_time):
    idle, used = create(lobby, ANN, BOT), create(lobby, ANN, BEN)
    finished = create(lobby, NEVER, NEVER)
    skip_time(store.IDLE_DAYS * DAY - 60)
    call(lobby, used, 0, "roll")
    skip_time(120)
    with pytest.raises(NotFoundError, match="expired"):
        lobby.load(idle.id)
    kept = {used.id, finished.id, create(lobby, ANN, BEN).id}
    with closing(sqlite3.connect(lobby.store.path)) as db:
        assert {each for (each,) in db.execute("SELECT table_id FROM events")} == kept
        assert not db.execute("SELECT * FROM model_sets").fetchall()


def test_a_flood_of_empty_tables_deletes_no_game_that_people_have_played(lobby, skip_time):
    paused, finished = (create(lobby, ANN, BEN, rounds=1) for _ in range(2))
    call(lobby, paused, 0, "roll")
    play_out(lobby, finished.id, finished.tokens)
    waiting, of_bots = create(lobby, ANN, OPEN), create(lobby, NEVER, NEVER, rounds=1)
    skip_time(DAY)
    lobby.store._connection.execute("PRAGMA synchronous = OFF")
    for _ in range(1010):
        create(lobby, OPEN, OPEN)
    kept = stored_ids(lobby)
    assert kept >= {paused.id, finished.id, waiting.id}
    assert of_bots.id not in kept
    assert len(kept) == store.MOST_UNPLAYED + 2


def test_a_database_full_of_played_games_takes_no_more_until_they_expire(
    lobby, skip_time, monkeypatch
):
    played = [create(lobby, ANN, BEN)]
    call(lobby, played[0], 0, "roll")
    monkeypatch.setattr(store, "MOST_BYTES", lobby.store.path.stat().st_size + 20_000)
    with pytest.raises(TooManyTablesError):
        for _ in range(100):
            played.append(create(lobby, ANN, BEN))
            call(lobby, played[-1], 0, "roll")
    assert stored_ids(lobby) == {table.id for table in played}
    assert call(lobby, played[0], 1, "roll").turn == 2
    skip_time(store.IDLE_DAYS * DAY + 1)
    assert create(lobby, ANN, BEN).status == "playing"


def test_followers_cost_one_query_until_some_process_writes(lobby):
    table, statements = create(lobby, ANN, BEN), []
    before = lobby.store.heads({table.id})
    lobby.store._connection.set_trace_callback(statements.append)
    assert lobby.store.heads({table.id}) == before
    assert statements == ["PRAGMA data_version"]
    after = call(lobby_at(lobby.store.path), table, 0, "roll")
    assert lobby.store.heads({table.id})[table.id].last_event == after.last_event > table.last_event


def test_the_timeout_is_a_keyword_as_python_3_15_demands(lobby, monkeypatch):
    connect = sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", lambda path, **keywords: connect(path, **keywords))
    assert create(lobby, ANN, BEN).waiting_for == [0, 1]


def test_a_newer_or_damaged_database_is_refused_by_name_and_left_alone(tmp_path):
    newer, damaged = tmp_path / "newer.sqlite", tmp_path / "damaged.sqlite"
    with closing(sqlite3.connect(newer)) as db:
        db.execute(f"PRAGMA user_version = {layout.FORMAT + 1}")
    damaged.write_bytes(b"not a database" * 100)
    for path, cause in (newer, "is newer"), (damaged, "not a database"):
        before = path.read_bytes()
        with pytest.raises(StoreError, match=f"{path.name}.*{cause}"):
            create(lobby_at(path), ANN, BEN)
        assert path.read_bytes() == before


def test_the_first_format_still_opens_replays_and_plays_on(tmp_path, monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 0.0)  # Before its tables expired.
    path = Path(shutil.copy(FIXTURES / "v1/tables.sqlite", tmp_path))
    with closing(sqlite3.connect(path)) as db:
        stored = [json.loads(text)["table"] for (text,) in db.execute("SELECT saved FROM tables")]
    lobby = lobby_at(path, ModelRegistry(tmp_path))
    for before in stored:
        now = lobby.record(before["id"]).table.model_dump(
            exclude={"seats": {"__all__": {"is_stand_in"}}}
        )
        assert before.items() <= now.items()
    ann, ben = (lobby.record("unfinished", token).table for token in ("ann", "ben"))
    assert (ann.host, ann.you.answer, ben.you.decision["options"]) == (0, "roll", ["roll", "bank"])
    assert lobby.dealer(lobby.load("unfinished")).bots.at(2).lean == {"bank": -2.5}

    after = lobby.move("unfinished", "ben", Move(turn=2, call="bank"))
    assert [player["score"] for player in after.state["players"][:2]] == [0, 78]
    assert play_out(lobby, "unfinished", ["ann", "ben"]).status == "finished"
    check_record(lobby.record("finished"))
    check_record(lobby.record("unfinished"))
    assert lobby.load("finished").table.scores == [18, 0]
