"""Append whole episodes to step logs exactly once, whichever processes post them or crash."""

import hashlib
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from botsys.steps.log import StepLog
from botsys.support.errors import BotsysError

LEDGER, LEDGER_FORMAT = "episodes.sqlite", 1
_SCHEMA = f"""
    CREATE TABLE IF NOT EXISTS episodes (id TEXT PRIMARY KEY, digest BLOB) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS unfinished (log TEXT PRIMARY KEY, size INTEGER);
    PRAGMA user_version = {LEDGER_FORMAT};
"""


class Episode(NamedTuple):
    id: str
    posted: bytes
    """The posted bytes, whose digest tells a retry from a different episode with the same id."""
    lines: Mapping[StepLog, bytes]


def ledger_of(folder: Path, game: str) -> Path:
    """The path of the ledger, an SQLite file beside the logs that lists the posted episodes."""
    return folder / f"{game}-{LEDGER}"


def store_episodes(ledger: Path, episodes: Sequence[Episode]) -> int:
    """Store those that are new, all or none, and count them.

    The ledger notes each log's size before appending, and forgets it in the transaction that
    records the episodes. A note that is still there marks a failure, and the log is cut back to it.
    """
    ledger.parent.mkdir(parents=True, exist_ok=True)
    with _opened(ledger) as db:
        _undo_unfinished(db, ledger)
        digests, lines = _new(db, episodes)
        with db:
            sizes = [(log.path.name, log.size()) for log in lines]
            db.executemany("INSERT INTO unfinished VALUES (?, ?)", sizes)
        try:
            for log, parts in lines.items():
                log.append(_missing_newline(log) + b"".join(parts))
            with db:
                db.executemany("INSERT INTO episodes VALUES (?, ?)", digests.items())
                db.execute("DELETE FROM unfinished")
        except Exception:
            with suppress(sqlite3.Error):  # On a full disk the notes may have to stay.
                _undo_unfinished(db, ledger)
            raise
        return len(digests)


def acknowledged_size(ledger: Path, log: StepLog) -> int:
    """The log's size without the lines of a post that was cut off, or is still being written."""
    if not ledger.exists():
        return log.size()
    with _opened(ledger) as db:
        note = db.execute("SELECT size FROM unfinished WHERE log = ?", (log.path.name,)).fetchone()
        return int(note[0]) if note else log.size()


@contextmanager
def _opened(ledger: Path) -> Iterator[sqlite3.Connection]:
    try:
        with FileLock(ledger.with_suffix(".lock")), closing(sqlite3.connect(ledger)) as db:
            (found,) = db.execute("PRAGMA user_version").fetchone()
            if found > LEDGER_FORMAT:
                raise BotsysError(
                    f"{ledger}: format {found} is newer than this botsys reads; upgrade it"
                )
            if not found:
                db.executescript(_SCHEMA)
            yield db
    except sqlite3.Error as error:
        raise OSError(None, str(error), str(ledger)) from error


def _undo_unfinished(db: sqlite3.Connection, ledger: Path) -> None:
    with db:
        for name, size in db.execute("SELECT log, size FROM unfinished").fetchall():
            log = StepLog(ledger.with_name(name))
            log.cut_to(min(size, log.size()))
        db.execute("DELETE FROM unfinished")


def _new(
    db: sqlite3.Connection, episodes: Sequence[Episode]
) -> tuple[dict[str, bytes], dict[StepLog, list[bytes]]]:
    digests: dict[str, bytes] = {}
    lines = defaultdict(list)
    for episode in episodes:
        digest = hashlib.blake2b(episode.posted, digest_size=16).digest()
        row = db.execute("SELECT digest FROM episodes WHERE id = ?", (episode.id,)).fetchone()
        earlier = row[0] if row else digests.get(episode.id)
        if earlier is None:
            digests[episode.id] = digest
            for log, part in episode.lines.items():
                lines[log].append(part)
        elif earlier != digest:
            raise BotsysError(f"another episode has the id {episode.id!r}; give each its own")
    return digests, lines


def _missing_newline(log: StepLog) -> bytes:
    """A log that someone edited may lack its last newline."""
    if not log.size():
        return b""
    with log.path.open("rb") as file:
        file.seek(log.size() - 1)
        return b"" if file.read(1) == b"\n" else b"\n"
