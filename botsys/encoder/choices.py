"""The encoder of a decision's moves: a name and a row of features for each."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from botsys.encoder.data import TYPE, ClassName, form_of, is_json, told_apart
from botsys.encoder.fitting import Context, Sample, fit, recurring
from botsys.encoder.move import Move, remember
from botsys.encoder.pointers import Offer, Pointer, find_pointers, pointed_at
from botsys.encoder.readers import Reader, Scalar, Viewers, finite, row_keys
from botsys.encoder.seats import Path
from botsys.support.arrays import Floats

MOST_NAMED, FLAGGED_NUMBERS, SPARES = 1024, 32, 16


class _Encoded(NamedTuple):
    row: bytes
    numbers: list[tuple[int, ...] | None]
    """For each pointer, the move's indexes into that pointer's list; None if it does not apply."""


@dataclass(frozen=True)
class MoveEncoder:
    named: Mapping[str, Any]
    """The moves that get a one-hot column, and so weights of their own: their data, by name."""
    reader: Reader
    pointers: tuple[Pointer, ...]
    sole_class: str | None = None
    """If all the moves that are records have one class, their JSON need not name it."""

    @classmethod
    def fit(
        cls, moves: Sequence[Sample], offers: Sequence[Offer], by_seat: Collection[Path]
    ) -> "MoveEncoder":
        """`moves` has each Move once for each game that offered it."""
        data = {each.value.name: each.value.data for each in moves}
        names = recurring(moves, lambda move: move.name, MOST_NAMED)
        context = Context(flagged_numbers=FLAGGED_NUMBERS)
        # A move's row must not depend on who makes it, so its numbers are never taken for seats.
        reader = fit([Sample(each.value.data, each.game, 0, 1) for each in moves], context)
        if all(form_of(type(each)) == "scalar" for each in data.values()):  # Names suffice.
            has_numbers = any(isinstance(each, int | float) for each in data.values())
            reader = Reader((Scalar(number=has_numbers, spares=SPARES),))
        types = [each.get(TYPE) for each in data.values() if isinstance(each, dict)]
        is_sole = {*map(type, types)} == {ClassName} and len({*types}) == 1
        named, pointers = {n: data[n] for n in sorted(names)}, find_pointers(offers, by_seat)
        return cls(named, reader, pointers, types[0] if is_sole else None)

    @cached_property
    def features(self) -> tuple[str, ...]:
        pointed = (each.reader.names(each.name) for each in self.pointers)
        return told_apart(chain(self.reader.names("move"), *pointed))

    def rows(
        self, offers: Sequence[Sequence[Move]], views: Sequence[Any], viewers: Viewers
    ) -> Floats:
        """(moves, features): a row for every move of every offer, with the offers concatenated."""
        encoded = self._encoded([*chain.from_iterable(offers)])
        own = np.frombuffer(b"".join([each.row for each in encoded]))
        parts = [own.reshape(len(encoded), self.reader.width)]
        owners = np.arange(len(offers)).repeat([*map(len, offers)])
        for place, pointer in enumerate(self.pointers):
            pairs = zip(views, viewers.tolist(), strict=True)
            lists = [pointer.list_in(view, *viewer) for view, viewer in pairs]
            things = [
                pointed_at(lists[owner], each.numbers[place])
                for each, owner in zip(encoded, owners.tolist(), strict=True)
            ]
            parts.append(finite(pointer.reader.read(things, viewers[owners])))
        return np.hstack(parts)

    def names_from_json(self, moves: Sequence[Move]) -> tuple[str, ...]:
        """The game's names for moves sent as JSON, which lacks the classes that name them."""
        return told_apart(
            move.name if isinstance(move.data, str) else self._names.get(own.row, move.name)
            for move, own in zip(moves, self._encoded(moves), strict=True)
        )

    @cached_property
    def known_by_row(self) -> dict[str, Any]:
        """The named moves that JSON cannot name, but that a unique row of features identifies."""
        rows = self._rows([*self.named.values()]) if self.named else []
        counts, pairs = Counter(rows), zip(self.named.items(), rows, strict=True)
        return {name: data for (name, data), row in pairs if counts[row] == 1 and not is_json(data)}

    @cached_property
    def _names(self) -> dict[bytes, str]:
        known = self.known_by_row
        return dict(zip(self._rows([*known.values()]) if known else [], known, strict=True))

    def _rows(self, moves: list[Any]) -> list[bytes]:
        with np.errstate(all="ignore"):
            rows = self.reader.read(moves, np.zeros((len(moves), 2), np.int64))
        return row_keys(rows)

    def _encoded(self, moves: Sequence[Move]) -> list[_Encoded]:
        memory: dict[Move, _Encoded] = vars(self).setdefault("_memory", {})
        known, fresh = [*map(memory.get, moves)], dict[Move, _Encoded]()
        if new := [*{move: 0 for move, own in zip(moves, known, strict=True) if not own}]:
            for move, row in zip(new, self._rows([move.data for move in new]), strict=True):
                is_untyped = self.sole_class and isinstance(move.data, dict)
                data = {TYPE: self.sole_class, **move.data} if is_untyped else move.data
                fresh[move] = _Encoded(row, [each.numbers_in(data) for each in self.pointers])
                remember(memory, move, fresh[move])
        return [own or fresh[move] for move, own in zip(moves, known, strict=True)]

    def __getstate__(self) -> dict[str, Any]:
        return {name: each for name, each in vars(self).items() if name != "_memory"}
