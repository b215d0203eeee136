"""Tables in SQLite: all that server processes share, and all that outlives them."""

import json
import sqlite3
import threading
import time
from collections.abc import Iterator, Mapping, Set
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import TypeAdapter

from botsys.migrations.tables import upgrade
from botsys.models.file import ModelFile
from botsys.models.registry import ModelSet
from botsys.server.tables.errors import StoreError, TooManyTablesError
from botsys.server.tables.saved import Change, SavedTable
from botsys.server.tables.schemas import Own, Table, TableEvent
from botsys.support.errors import NotFoundError

IDLE_DAYS, FINISHED_DAYS, DAY = 2, 30, 86_400
MOST_UNPLAYED = 1000
"""The most tables at which no person has moved. Only such tables are deleted to make room."""
MOST_BYTES = 2**30
"""While the database holds more than this, no table is opened."""

_MODEL_FILES = TypeAdapter(list[ModelFile])
_OWN = TypeAdapter(dict[int, Own])


class Head(NamedTuple):
    """What polling reads of a table: its last event's id, and `SavedTable.due`."""

    last_event: int
    due: float | None


class TableStore:
    """A write is on disk when its method returns. The file is made on first use."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._connection: sqlite3.Connection | None = None
        self._lock = threading.Lock()
        self._heads: tuple[object, dict[str, Head]] = None, {}

    def add(self, change: Change) -> None:
        """Keep a new table, unless there is one with its id."""
        models = _model_files(change)
        with self._transaction() as db:
            db.execute("DELETE FROM tables WHERE expires <= ?", (time.time(),))
            if not db.execute("SELECT 1 FROM tables WHERE id = ?", (change.table.id,)).fetchone():
                _make_room(db)
                row = _row(change.saved)
                db.execute(f"INSERT INTO tables ({','.join(row)}) VALUES (:{',:'.join(row)})", row)
                _append(db, change, models)

    def replace(self, change: Change) -> bool:
        """Save a change, unless the table has had other events since it was loaded."""
        models, row = _model_files(change), _row(change.saved)
        columns = ", ".join(f"{name} = :{name}" for name in row if name != "id")
        with self._transaction() as db:
            changed = db.execute(
                f"UPDATE tables SET {columns} WHERE id = :id AND last_event = :before",
                row | {"before": change.told[0].event.id - 1},
            ).rowcount
            if changed:
                _append(db, change, models)
        return bool(changed)

    def delete(self, table_id: str) -> None:
        with self._transaction() as db:
            if not db.execute("DELETE FROM tables WHERE id = ?", (table_id,)).rowcount:
                raise _no_table()

    def load(self, table_id: str) -> SavedTable:
        with self._transaction() as db:
            query = "SELECT saved FROM tables WHERE id = ? AND expires > ?"
            row = db.execute(query, (table_id, time.time())).fetchone()
        if row is None:
            raise _no_table()
        return SavedTable.model_validate_json(row[0])

    def events(self, table_id: str, after: int, through: int, seat: int | None) -> list[TableEvent]:
        """The events with ids in (after, through], with the private parts of `seat`, if any."""
        with self._transaction() as db:
            query = "SELECT event, own FROM events WHERE table_id = ? AND id > ? AND id <= ?"
            rows = db.execute(f"{query} ORDER BY id", (table_id, after, through)).fetchall()
        events = [TableEvent.model_validate_json(event) for event, _ in rows]
        if seat is not None:
            for event, (_, own) in zip(events, rows, strict=True):
                event.own = _OWN.validate_json(own).get(seat)
        return events

    def heads(self, table_ids: Set[str]) -> Mapping[str, Head]:
        """The heads of the tables that exist, cached until the database or `table_ids` changes."""
        with self._transaction() as db:
            asked = db.execute("PRAGMA data_version").fetchone(), db.total_changes, table_ids
            if asked != self._heads[0]:
                query = """SELECT id, last_event, due FROM tables
                    WHERE id IN (SELECT value FROM json_each(?)) AND +expires > ?"""
                rows = db.execute(query, (json.dumps([*table_ids]), time.time())).fetchall()
                self._heads = asked, {name: Head(last, due) for name, last, due in rows}
            return self._heads[1]

    def claim(self, table: Table, seconds: float) -> bool:
        """Lease the table's next step for `seconds`. False if it is leased or already taken."""
        with self._transaction() as db:
            query = "UPDATE tables SET due = ? WHERE id = ? AND last_event = ? AND due <= ?"
            now = time.time()
            claimed = db.execute(query, (now + seconds, table.id, table.last_event, now))
            return bool(claimed.rowcount)

    def release(self, table: Table) -> None:
        """Give up a claim whose step was not taken."""
        with self._transaction() as db:
            query = "UPDATE tables SET due = changed WHERE id = ? AND last_event = ?"
            db.execute(query, (table.id, table.last_event))

    def count_open(self) -> int:
        """Count the tables that are waiting or playing, without creating the database."""
        if not self.path.exists():
            return 0
        with self._transaction() as db:
            query = "SELECT count(*) FROM tables WHERE expires > ? AND NOT finished"
            return int(db.execute(query, (time.time(),)).fetchone()[0])

    def models(self, version: str) -> ModelSet:
        with self._transaction() as db:
            query = "SELECT models FROM model_sets WHERE version = ?"
            row = db.execute(query, (version,)).fetchone()
        if row is None:
            raise NotFoundError("its table has just been deleted")
        models = {file.trainer: file.model() for file in _MODEL_FILES.validate_json(row[0])}
        return ModelSet(version, models, Path(version))

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._lock:
                self._connection = self._connection or self._connect()
                with self._connection:
                    yield self._connection
        except (sqlite3.Error, OSError) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            # Visitors read this, so it names no folder.
            raise StoreError(f"cannot use {self.path.name} in the data folder: {cause}") from error

    def _connect(self) -> sqlite3.Connection:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        db = sqlite3.connect(
            self.path, timeout=30, isolation_level="IMMEDIATE", check_same_thread=False
        )
        try:
            upgrade(db)
        except (ValueError, sqlite3.Error) as error:
            db.close()
            raise StoreError(f"{self.path.name}: {error}") from error
        db.execute("PRAGMA foreign_keys = ON")
        return db


def _no_table() -> NotFoundError:
    return NotFoundError("there is no such table; its host ended it, or it has expired")


def _row(saved: SavedTable) -> dict[str, Any]:
    table, finished = saved.table, saved.table.status == "finished"
    return {
        "id": table.id,
        "last_event": table.last_event,
        "finished": finished,
        "changed": table.changed,
        "expires": table.changed + (FINISHED_DAYS if finished else IDLE_DAYS) * DAY,
        "played": bool(saved.moves),
        "seated": bool(saved.token_hashes),
        "due": saved.due,
        "saved": saved.model_dump_json(),
    }


def _model_files(change: Change) -> dict[str | None, bytes]:
    """A copy of the models that new bots play from, by version."""
    sets = {models.version: models.models.values() for models in change.sets}
    return {name: _MODEL_FILES.dump_json([*map(ModelFile.of, own)]) for name, own in sets.items()}


def _append(db: sqlite3.Connection, change: Change, models: Mapping[str | None, bytes]) -> None:
    table_id = change.table.id
    rows = [
        (table_id, event.id, event.model_dump_json(exclude_none=True), _OWN.dump_json(own).decode())
        for event, own in change.told
    ]
    db.executemany("INSERT INTO events VALUES (?, ?, ?, ?)", rows)
    for version, content in models.items():
        db.execute("INSERT OR IGNORE INTO model_sets VALUES (?, ?)", (version, content))
        db.execute("INSERT OR IGNORE INTO model_uses VALUES (?, ?)", (table_id, version))


def _make_room(db: sqlite3.Connection) -> None:
    """Delete tables at which no person has moved: first those where none sits, quietest first."""
    unplayed = db.execute("SELECT count(*) FROM tables WHERE NOT played").fetchone()[0]
    while True:
        db.execute(
            "DELETE FROM model_sets WHERE NOT EXISTS "
            "(SELECT 1 FROM model_uses WHERE model_uses.version = model_sets.version)"
        )
        if unplayed < MOST_UNPLAYED and _bytes_in_use(db) <= MOST_BYTES:
            return
        if not unplayed:
            raise TooManyTablesError("the server has no room for another table; try again later")
        first = "SELECT rowid FROM tables WHERE NOT played ORDER BY seated, changed LIMIT 1"
        db.execute(f"DELETE FROM tables WHERE rowid = ({first})")
        unplayed -= 1


def _bytes_in_use(db: sqlite3.Connection) -> int:
    names = "page_count", "freelist_count", "page_size"
    pages, free, size = (int(db.execute(f"PRAGMA {name}").fetchone()[0]) for name in names)
    return (pages - free) * size
