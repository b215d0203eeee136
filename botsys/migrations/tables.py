"""The layout of `tables.sqlite`. A new file is made in format 1, and upgraded like any other."""

import json
import sqlite3

from botsys.support.files import check_format

_FIRST_EXPIRIES = 2 * 86_400, 30 * 86_400
"""The seconds for which format 1 kept an idle table, and a finished one."""


def upgrade(db: sqlite3.Connection) -> None:
    """Bring the database up to `FORMAT`. A newer one is left alone, and raises ValueError."""
    if _format(db) == FORMAT:
        return
    with db:
        db.execute("BEGIN IMMEDIATE")
        for step in _STEPS[_format(db) :]:  # Read again: another process may have come first.
            step(db)
        db.execute(f"PRAGMA user_version = {FORMAT}")


def _format(db: sqlite3.Connection) -> int:
    found: int = db.execute("PRAGMA user_version").fetchone()[0]
    check_format({"format": found}, FORMAT)
    return found


def _run(db: sqlite3.Connection, script: str) -> None:
    """Run the statements within the open transaction, which `executescript` would commit."""
    for statement in script.split(";"):
        db.execute(statement)


def _create(db: sqlite3.Connection) -> None:
    script = """
    CREATE TABLE tables (
        id TEXT PRIMARY KEY, last_event INTEGER NOT NULL, finished INTEGER NOT NULL,
        expires REAL NOT NULL, saved TEXT NOT NULL);
    CREATE TABLE events (
        table_id TEXT NOT NULL REFERENCES tables ON DELETE CASCADE, id INTEGER NOT NULL,
        event TEXT NOT NULL, PRIMARY KEY (table_id, id)) WITHOUT ROWID;
    CREATE TABLE model_sets (version TEXT PRIMARY KEY, models BLOB NOT NULL);
    CREATE TABLE model_uses (
        table_id TEXT NOT NULL REFERENCES tables ON DELETE CASCADE, version TEXT NOT NULL,
        PRIMARY KEY (table_id, version)) WITHOUT ROWID"""
    _run(db, script)


def _admit_any_game(db: sqlite3.Connection) -> None:
    """Format 1 to 2. Format 1 held only games of BANK."""
    script = """
    ALTER TABLE tables ADD changed REAL NOT NULL DEFAULT 0;
    ALTER TABLE tables ADD played INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE tables ADD due REAL;
    ALTER TABLE events ADD own TEXT NOT NULL DEFAULT '{}';
    CREATE INDEX heads ON tables (expires, id, last_event, due, finished, changed, played)"""
    _run(db, script)
    for table_id, finished, expires, text in db.execute(
        "SELECT id, finished, expires, saved FROM tables"
    ).fetchall():
        saved = json.loads(text)
        table, moves, state = saved["table"], saved["moves"], saved["table"]["state"]
        table["game"], table["rounds"] = "bank", state["rounds"]
        table["host"] = next(map(int, saved["token_hashes"]), None)
        table["changed"] = expires - _FIRST_EXPIRIES[finished]
        table["scores"] = [player["score"] for player in state["players"]] if finished else None
        saved["history"] = {"cells": saved.pop("cells"), "loadouts": [{}] * len(table["seats"])}
        temperaments = saved.pop("temperaments").items()
        saved["definitions"] = {seat: {"models": "bot", **each} for seat, each in temperaments}
        calls = {
            seat: move["call"]
            for seat, move in moves.items()
            if move["turn"] == table["turn"] and not finished
        }
        saved["sealed"] = {seat: [int(call == "bank")] for seat, call in calls.items()}
        asked = {"kind": "multiple-choice", "name": "call", "options": ["roll", "bank"]}
        saved["own"] = {str(seat): {"decision": asked} for seat in table["waiting_for"]}
        saved["own"] |= {seat: {"answer": call} for seat, call in calls.items()}
        db.execute(
            "UPDATE tables SET saved = ?, changed = ?, played = ?, due = ? WHERE id = ?",
            (json.dumps(saved), table["changed"], bool(moves), table["deadline"], table_id),
        )


def _rank_for_eviction(db: sqlite3.Connection) -> None:
    """Format 2 to 3: add what eviction ranks tables by, and keep a list of moves for each seat.

    Format 2's fingerprints are dropped, since they depended on the wording of the rules.
    """
    script = """
    ALTER TABLE tables ADD seated INTEGER NOT NULL DEFAULT 0;
    UPDATE tables SET seated = json_extract(saved, '$.token_hashes') != '{}',
        saved = json_set(json_remove(saved, '$.history.fingerprint'), '$.moves', json((
            SELECT json_group_object(key, json_array(json(value))) FROM json_each(saved, '$.moves')
        )));
    DROP INDEX heads;
    CREATE INDEX expiry ON tables (expires, finished);
    CREATE INDEX unplayed ON tables (seated, changed) WHERE NOT played;
    CREATE INDEX users_of_models ON model_uses (version)"""
    _run(db, script)


_STEPS = _create, _admit_any_game, _rank_for_eviction
FORMAT = len(_STEPS)
