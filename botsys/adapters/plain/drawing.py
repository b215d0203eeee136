"""A view as the page draws it. docs/tables.md has the forms that a value takes."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from botsys.adapters.plain.encoded import EncodedRules
from botsys.encoder.containers import Fields, Grid, Items
from botsys.encoder.data import Unordered, Unreadable
from botsys.encoder.readers import Part, Reader
from botsys.encoder.seats import ITEM, Path
from botsys.encoder.shapes import are_numbers
from botsys.engine.presenter import Json
from botsys.engine.telling import seat_name


@dataclass(frozen=True)
class Layout:
    """What sampled play showed about a game's view fields, which a single view cannot show."""

    by_seat: Collection[Path] = ()
    seat_numbers: Collection[Path] = ()
    bags: Collection[Path] = ()
    """Lists to draw as separate items, such as dice, even when the items are numbers."""
    numbered: Mapping[Path, str | None] = field(default_factory=dict)
    """Lists that moves index, as in "buy 3", each with its verb, or None if it has several."""
    boards: tuple[tuple[Path, tuple[int, int]], ...] = ()
    """Each board's path, and its rows and columns. Boards are drawn apart from other fields."""

    def draw(self, shown: Any, seen: Any, players: int) -> Json:
        """Draw `shown`, from `show`. The layout applies only to fields that `seen` has too."""
        if not isinstance(shown, dict) or self._by_seat(shown, (), players):
            layout = self if shown == seen else Layout()
            return {} if () in dict(layout.boards) else {"": layout._value(shown, (), players)}
        drawn: Json = {}
        for key, value in shown.items():
            layout = self if isinstance(seen, dict) and seen.get(key) == value else Layout()
            drawn |= layout._fields({key: value}, (), players)
        return drawn

    def _fields(self, record: Json, path: Path, players: int) -> Json:
        return {
            key: self._value(each, (*path, key), players)
            for key, each in record.items()
            if not isinstance(each, Unreadable) and (*path, key) not in dict(self.boards)
        }

    def _value(self, value: Any, path: Path, players: int, place: str = "") -> Any:
        if not isinstance(value, list | dict):
            is_seat = path in self.seat_numbers and value in range(players)
            return seat_name(value) if is_seat else getattr(value, "label", value)
        if (entries := self._by_seat(value, path, players)) is not None:
            return {"seats": [self._value(each, (*path, ITEM), players) for each in entries]}
        if isinstance(value, dict):
            label = getattr(value, "label", None)
            return {"fields": self._fields(value, path, players), "label": label}
        is_bag = path in self.bags or isinstance(value, Unordered)
        if value and not is_bag and are_numbers(value) and not hasattr(value[0], "label"):
            return {"numbers": value}
        places = [f"{place} {at}".strip() for at in range(len(value))]
        pairs = zip(value, places, strict=True)
        items = [self._value(each, (*path, ITEM), players, at) for each, at in pairs]
        if path in self.numbered:
            return {"items": items, "places": places, "verb": self.numbered[path]}
        return items

    def _by_seat(self, value: Any, path: Path, players: int) -> list[Any] | None:
        if isinstance(value, list):
            return value if path in self.by_seat and len(value) == players else None
        if path in self.by_seat:
            return [value.get(str(seat)) for seat in range(players)]
        names = [*map(seat_name, range(players))]
        return [value[name] for name in names] if value.keys() == {*names} else None


@lru_cache(maxsize=64)
def layout_of(game: EncodedRules[Any]) -> Layout:
    reading = game.bots_reading
    parts = [*_parts(reading.view.reader, ())]
    boards = tuple(
        (path, part.board)
        for path, part in parts
        if isinstance(part, Grid) and part.board and ITEM not in path
        if path not in reading.by_seat or len(part.shape) > 2
    )
    likeliest = {
        (pointer.tag, pointer.indexes[0]): pointer
        for trainer in reading.trainers
        for pointer in reversed(trainer.moves.pointers if trainer.moves else ())
    }
    numbered: dict[Path, str | None] = {}
    for pointer in likeliest.values():
        path = (*pointer.path, *[ITEM] * (len(pointer.indexes) - 1))
        numbered[path] = None if path in numbered else " ".join(pointer.tag)
    bags = {path for path, part in parts if isinstance(part, Items)}
    return Layout(reading.by_seat, reading.seat_numbers, bags, numbered, boards)


def _parts(reader: Reader, path: Path) -> Iterator[tuple[Path, Part]]:
    for part in reader.parts:
        yield path, part
        if isinstance(part, Fields) and part.by == "name":
            for key, child in part.fields.items():
                yield from _parts(child, (*path, key))
        else:
            for child in part.children():
                yield from _parts(child, (*path, ITEM))
