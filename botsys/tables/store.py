"""Tables in SQLite: all that server processes share, and all that outlives them."""

import sqlite3
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from pydantic import TypeAdapter

from botsys.models.file import ModelFile
from botsys.models.registry import ModelSet
from botsys.support.errors import NotFoundError
from botsys.support.files import check_format
from botsys.tables.dealer import SavedTable
from botsys.tables.errors import StoreError, TooManyTablesError
from botsys.tables.schemas import TableEvent

FORMAT = 1
MAX_TABLES = 1000
IDLE_DAYS, FINISHED_DAYS = 2, 30

_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS tables (
    id TEXT PRIMARY KEY, last_event INTEGER NOT NULL, finished INTEGER NOT NULL,
    expires REAL NOT NULL, saved TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS events (
    table_id TEXT NOT NULL REFERENCES tables ON DELETE CASCADE, id INTEGER NOT NULL,
    event TEXT NOT NULL, PRIMARY KEY (table_id, id)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS model_sets (version TEXT PRIMARY KEY, models BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS model_uses (
    table_id TEXT NOT NULL REFERENCES tables ON DELETE CASCADE, version TEXT NOT NULL,
    PRIMARY KEY (table_id, version)) WITHOUT ROWID;
PRAGMA user_version = {FORMAT};
COMMIT;
"""
_MODEL_FILES = TypeAdapter(list[ModelFile])


class TableStore:
    """A write is on disk when its method returns. The file is made on first use."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._connection: sqlite3.Connection | None = None
        self._lock = threading.Lock()

    def add(
        self, saved: SavedTable, events: Sequence[TableEvent], sets: Iterable[ModelSet]
    ) -> None:
        """Keep a new table, and a copy of the models that its bots play from."""
        table = saved.table
        contents = {
            models.version: _MODEL_FILES.dump_json([*map(ModelFile.of, models.models.values())])
            for models in sets
        }
        with self._transaction() as db:
            _make_room(db)
            db.execute("INSERT INTO tables VALUES (?, ?, ?, ?, ?)", (table.id, *_columns(saved)))
            _append(db, table.id, events)
            for version, content in contents.items():
                db.execute("INSERT OR IGNORE INTO model_sets VALUES (?, ?)", (version, content))
                db.execute("INSERT INTO model_uses VALUES (?, ?)", (table.id, version))

    def replace(self, saved: SavedTable, events: Sequence[TableEvent]) -> bool:
        """Save a change, unless the table has had other events since it was loaded."""
        with self._transaction() as db:
            changed = db.execute(
                "UPDATE tables SET last_event = ?, finished = ?, expires = ?, saved = ?"
                " WHERE id = ? AND last_event = ?",
                (*_columns(saved), saved.table.id, events[0].id - 1),
            ).rowcount
            if changed:
                _append(db, saved.table.id, events)
        return bool(changed)

    def load(self, table_id: str) -> SavedTable:
        with self._transaction() as db:
            query = "SELECT saved FROM tables WHERE id = ? AND expires > ?"
            row = db.execute(query, (table_id, time.time())).fetchone()
        if row is None:
            raise NotFoundError(f"there is no table {table_id!r}; it may have expired")
        return SavedTable.model_validate_json(row[0])

    def events(self, table_id: str, after: int, through: int) -> list[TableEvent]:
        with self._transaction() as db:
            query = "SELECT event FROM events WHERE table_id = ? AND id > ? AND id <= ? ORDER BY id"
            rows = db.execute(query, (table_id, after, through)).fetchall()
        return [TableEvent.model_validate_json(event) for (event,) in rows]

    def models(self, version: str) -> ModelSet:
        with self._transaction() as db:
            query = "SELECT models FROM model_sets WHERE version = ?"
            (content,) = db.execute(query, (version,)).fetchone()
        models = {file.trainer: file.model() for file in _MODEL_FILES.validate_json(content)}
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
        db = sqlite3.connect(self.path, 30, isolation_level="IMMEDIATE", check_same_thread=False)
        (found,) = db.execute("PRAGMA user_version").fetchone()
        try:
            check_format({"format": found}, FORMAT)
        except ValueError as error:
            db.close()
            raise StoreError(f"{self.path.name}: {error}") from error
        if not found:
            db.executescript(_SCHEMA)
        db.execute("PRAGMA foreign_keys = ON")
        return db


def _columns(saved: SavedTable) -> tuple[int, bool, float, str]:
    finished = saved.table.status == "finished"
    expires = time.time() + (FINISHED_DAYS if finished else IDLE_DAYS) * 86_400
    return saved.table.last_event, finished, expires, saved.model_dump_json()


def _append(db: sqlite3.Connection, table_id: str, events: Sequence[TableEvent]) -> None:
    rows = [(table_id, event.id, event.model_dump_json(exclude_none=True)) for event in events]
    db.executemany("INSERT INTO events VALUES (?, ?, ?)", rows)


def _make_room(db: sqlite3.Connection) -> None:
    """Drop what has expired and, at the cap, the oldest finished game. Never a game in play."""
    db.execute("DELETE FROM tables WHERE expires <= ?", (time.time(),))
    if db.execute("SELECT count(*) FROM tables").fetchone()[0] >= MAX_TABLES:
        oldest = "SELECT id FROM tables WHERE finished ORDER BY expires LIMIT 1"
        if not db.execute(f"DELETE FROM tables WHERE id = ({oldest})").rowcount:
            raise TooManyTablesError(f"all {MAX_TABLES:,} tables are in use; try again later")
    db.execute("DELETE FROM model_sets WHERE version NOT IN (SELECT version FROM model_uses)")
