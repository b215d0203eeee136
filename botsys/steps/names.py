"""The names of the numbers in a step log, so that steps outlive a change in their order."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

import orjson
from pydantic import BaseModel

from botsys.steps.log import StepLog
from botsys.support.files import read_document, write_atomically


class Names(NamedTuple):
    features: tuple[str, ...]
    """The names of the numbers in a step's state."""
    columns: tuple[str, ...]
    """The names of the numbers in each candidate's row."""

    @property
    def key(self) -> str:
        """A short hash, which each logged step stores in place of the names."""
        return hashlib.blake2b(orjson.dumps([*self]), digest_size=4).hexdigest()


class NamesFile(BaseModel):
    format: Literal[1] = 1
    names: dict[str, Names] = {}
    """By key."""
    unkeyed: str | None = None
    """The key to assume for logged steps that have no `namesKey`."""

    @staticmethod
    def beside(log: StepLog) -> Path:
        return log.path.with_suffix(".names.json")

    @classmethod
    def of(cls, log: StepLog) -> "NamesFile":
        return read_document(path, cls) if (path := cls.beside(log)).exists() else cls()


def record_names(log: StepLog, names: Names) -> None:
    """Call it before appending steps. The first names recorded also cover steps already logged."""
    file = NamesFile.of(log)
    if names.key not in file.names:
        file.unkeyed = names.key if not file.names and log.size() else file.unkeyed
        file.names[names.key] = names
        write_atomically(NamesFile.beside(log), file.model_dump_json().encode())


class Translation:
    """Puts the numbers of a step that was logged under other names in today's order."""

    def __init__(self, then: Names, now: Names, optional: int = 0) -> None:
        """The last `optional` of today's features have stand-ins, so a step may lack them."""
        features = now.features
        while len(features) > len(now.features) - optional and features[-1] not in then.features:
            features = features[:-1]
        self._then = then
        self._features = _places(then.features, features)
        self._columns = _places(then.columns, now.columns)
        old = numbered(then.features)
        self.renamed = [
            (old[place], name)
            for name, place in self._features.items()
            if place is not None and old[place] != name
        ]

    def missing(self, fields: dict[str, Any]) -> str | None:
        """A current feature or column that this decoded line has no number for, if any."""
        wanted = [*self._features.items(), *(self._columns.items() if self._rows(fields) else ())]
        return next((name for name, place in wanted if place is None), None)

    def apply(self, fields: dict[str, Any]) -> None:
        """Reorder the line's numbers in place. The parser refuses any malformed part later."""
        state = fields.get("stateVector")
        if isinstance(state, list) and len(state) == len(self._then.features):
            state[:] = [state[place] for place in self._features.values() if place is not None]
        for row in self._rows(fields):
            row[:] = [row[place] for place in self._columns.values() if place is not None]

    def _rows(self, fields: dict[str, Any]) -> list[list[Any]]:
        decision, width = fields.get("decision"), len(self._then.columns)
        rows = decision.get("candidates") if isinstance(decision, dict) else None
        rows = rows if isinstance(rows, list) else []
        return [row for row in rows if isinstance(row, list) and len(row) == width]


def _places(then: Sequence[str], now: Sequence[str]) -> dict[str, int | None]:
    """Each current name's old index, or None. If no name moved, new names count as renames."""
    then, now = numbered(then), numbered(now)
    old = {name: place for place, name in enumerate(then)}
    is_still = len(then) == len(now) and all(old.get(n, at) == at for at, n in enumerate(now))
    return {name: place if is_still else old.get(name) for place, name in enumerate(now)}


def numbered(names: Sequence[str]) -> list[str]:
    """The names with repeats numbered, as in "cost (2)": an item and a slot may share a name."""
    counts, distinct = Counter[str](), []
    for name in names:
        counts[name] += 1
        distinct.append(name if counts[name] == 1 else f"{name} ({counts[name]})")
    return distinct
