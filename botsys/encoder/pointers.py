"""Link the numbers in a move to the things in the view that they stand for."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np

from botsys.encoder.access import MISSING, child, turned
from botsys.encoder.fitting import Context, Sample, fit
from botsys.encoder.move import Move
from botsys.encoder.readers import Reader
from botsys.encoder.seats import ITEM, Path

MOST_POINTERS, POINTERS_A_FIELD, DEEPEST_LIST = 6, 2, 4

Key = str | int


class Offer(NamedTuple):
    """A sampled decision."""

    view: Sample
    moves: Sequence[Move]


@dataclass(frozen=True)
class Pointer:
    """Links a move such as ("buy", 3) to the thing that it numbers: card 3 of the market."""

    tag: tuple[str, ...]
    """The kind of move that it applies to, such as ("buy",); see `_tag`."""
    indexes: tuple[Key | None, ...]
    """The move's fields that hold the indexes, outermost first. None means the move itself."""
    path: Path
    """The path of the list in the view. ITEM stands for the viewer's own entry."""
    reader: Reader = field(default_factory=Reader)

    @property
    def name(self) -> str:
        place = ".".join(self.path).replace(f".{ITEM}", "[me]") or "view"
        fields = "".join("[move]" if key is None else f"[move.{key}]" for key in self.indexes)
        return " ".join([*self.tag, place + fields])

    def numbers_in(self, move: Any) -> tuple[int, ...] | None:
        numbers = tuple(move if key is None else child(move, key) for key in self.indexes)
        is_for_it = _tag(move) == self.tag and all(type(each) is int for each in numbers)
        return numbers if is_for_it else None

    def list_in(self, view: Any, seat: int, players: int) -> Any:
        for key in self.path:
            view = child(turned(view, seat, players), 0) if key == ITEM else child(view, key)
        return view


def pointed_at(thing: Any, numbers: tuple[int, ...] | None) -> Any:
    if numbers is None:
        return MISSING
    for number in numbers:
        thing = child(thing, number)
    return thing


def _fields_of(move: Any) -> list[tuple[Key | None, Any]]:
    if isinstance(move, dict):
        return [(key, move[key]) for key in sorted(move)]
    return [*enumerate(move)] if isinstance(move, list) else [(None, move)]


def _tag(move: Any) -> tuple[str, ...]:
    """What kind of move it is: its class, or else its first string."""
    strings = [(key != "type", str(v)) for key, v in _fields_of(move) if isinstance(v, str)]
    return tuple(text for _, text in sorted(strings, key=lambda pair: pair[0])[:1])


def find_pointers(offers: Sequence[Offer], by_seat: Collection[Path]) -> tuple[Pointer, ...]:
    """A move's field points into a list if it is always a valid index, and at times the last."""
    fields = dict[tuple[tuple[str, ...], tuple[Key | None, ...]], None]()
    for move in {move: 0 for offer in offers for move in offer.moves}:
        keys = [key for key, value in _fields_of(move.data) if type(value) is int]
        fields |= {(_tag(move.data), own): None for own in (*pairwise(keys), *zip(keys))}
    paths = sorted({path for offer in offers for path in _lists_in(offer.view, by_seat)})
    found = defaultdict[Any, list[tuple[tuple[bool, float], Pointer]]](list)
    for tag, indexes in sorted(fields, key=str):
        blank = Pointer(tag, indexes, ())
        asked = [
            (offer.view, numbers)
            for offer in offers
            if (numbers := [*filter(None, (blank.numbers_in(move.data) for move in offer.moves))])
        ]
        for path in paths:
            found[tag, indexes[0]] += _tried(Pointer(tag, indexes, path), asked, by_seat)
    best = (sorted(own, key=lambda pair: pair[0])[:POINTERS_A_FIELD] for own in found.values())
    return tuple(each for _, each in sorted(chain(*best), key=lambda p: p[0])[:MOST_POINTERS])


def _tried(
    pointer: Pointer, asked: Sequence[tuple[Sample, list[Any]]], by_seat: Collection[Path]
) -> Iterator[tuple[tuple[bool, float], Pointer]]:
    """Yield (rank, pointer with a fitted reader) if it fits. Lists of bare numbers rank last."""
    things, reached, longest = list[Sample](), list[bool](), 0
    for view, offered in asked:
        items = pointer.list_in(view.value, view.seat, view.players)
        own = [pointed_at(items, numbers) for numbers in offered]
        if any(thing is MISSING for thing in own):
            return
        things += map(view.of, own)
        reached.append(max(offered)[0] == len(items) - 1)
        longest = max(longest, len(items))
    is_row = len(pointer.indexes) == 1 and all(isinstance(t.value, list) for t in things)
    is_row = is_row and any(isinstance(each, list | dict) for t in things for each in t.value)
    if any(reached) and longest > 1 and not is_row:
        reader = fit(things, Context(by_seat, (*pointer.path, ITEM), is_item=True))
        rank = reader.is_number, -float(np.mean(reached))
        yield rank, Pointer(pointer.tag, pointer.indexes, pointer.path, reader)


def _lists_in(view: Sample, by_seat: Collection[Path], path: Path = ()) -> Iterator[Path]:
    if type(view.value) is list:
        yield path
    if path in by_seat:
        own = child(turned(view.value, view.seat, view.players), 0)
        yield from _lists_in(view.of(own), by_seat, (*path, ITEM))
    elif isinstance(view.value, dict) and len(path) < DEEPEST_LIST:
        for key, value in view.value.items():
            yield from _lists_in(view.of(value), by_seat, (*path, key))
