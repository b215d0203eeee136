"""Append whole episodes to step logs exactly once, whichever processes post them or crash."""

import hashlib
import sqlite3
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from botsys.steps.log import StepLog
from botsys.support.errors import BotsysError

LEDGER_FORMAT = 1
_SCHEMA = f"""
    CREATE TABLE IF NOT EXISTS episodes (id TEXT PRIMARY KEY, digest BLOB) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS unfinished (log TEXT PRIMARY KEY, size INTEGER);
    PRAGMA user_version = {LEDGER_FORMAT};
"""


class Episode(NamedTuple):
    id: str
    posted: bytes
    """What the client sent, which tells a repeat from another episode under the same id."""
    lines: Mapping[StepLog, bytes]


def store_episodes(ledger: Path, episodes: Sequence[Episode]) -> int:
    """Store those that are new, all or none, and count them. The logs lie beside the ledger.

    The ledger notes each log's size before appending, and forgets it in the transaction that
    records the episodes. A note that is still there marks a crash, and the log is cut back to it.
    """
    ledger.parent.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(ledger.with_suffix(".lock")), closing(sqlite3.connect(ledger)) as db:
            _recover(db, ledger)
            digests, lines = _new(db, episodes)
            with db:
                sizes = [(log.path.name, log.size()) for log in lines]
                db.executemany("INSERT INTO unfinished VALUES (?, ?)", sizes)
            for log, parts in lines.items():
                log.append(_missing_newline(log) + b"".join(parts))
            with db:
                db.executemany("INSERT INTO episodes VALUES (?, ?)", digests.items())
                db.execute("DELETE FROM unfinished")
            return len(digests)
    except sqlite3.Error as error:
        raise OSError(None, str(error), str(ledger)) from error


def _recover(db: sqlite3.Connection, ledger: Path) -> None:
    (found,) = db.execute("PRAGMA user_version").fetchone()
    if found > LEDGER_FORMAT:
        raise BotsysError(f"{ledger}: format {found} is newer than this botsys reads; upgrade it")
    if not found:
        db.executescript(_SCHEMA)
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
