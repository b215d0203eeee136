"""Say how an encoder reads each field, for `check-game`."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from botsys.encoder.choices import MoveEncoder
from botsys.encoder.containers import Fields, Grid, Items
from botsys.encoder.readers import Part, Reader, Scalar
from botsys.encoder.views import ViewEncoder

MOST_SHOWN = 4


class Reading(NamedTuple):
    field: str
    how: str
    is_left_out: bool = False


def explain_view(encoder: ViewEncoder) -> Iterator[Reading]:
    return _explain(encoder.reader, encoder.root)


def explain_moves(decision: str, encoder: MoveEncoder) -> Iterator[Reading]:
    root = f"a move of {decision!r}"
    if encoder.named:
        yield Reading(root, f"weights for each of {_some([*encoder.named])}")
    if not encoder.reader.is_scalar:
        yield from _explain(encoder.reader, root)
    for pointer in encoder.pointers:
        yield Reading(root, f"with the thing that it numbers: {pointer.name}")


def _explain(reader: Reader, path: str) -> Iterator[Reading]:
    if reader.left_out:
        yield Reading(path or "view", f"left out: {reader.left_out}", is_left_out=True)
    if said := [text for part in reader.parts if (text := _in_words(part))]:
        yield Reading(path, "; or ".join(said))
    for part in reader.parts:
        if isinstance(part, Fields):
            yield from _explain_fields(part, path)
        elif isinstance(part, Grid | Items) and not (inner := next(part.children())).is_number:
            yield from _explain(inner, f"{path}[*]")


def _explain_fields(part: Fields, path: str) -> Iterator[Reading]:
    """In a field by seat, an entry that is read just like the one before it is not repeated."""
    before: list[str] = []
    for key, field in part.fields.items():
        own = [*_explain(field, part.path_of(path, key))]
        if part.by != "seat" or [each.how for each in own] != before:
            yield from own
        before = [each.how for each in own]


def _in_words(part: Part) -> str:
    if isinstance(part, Scalar):
        ways = {
            "a number": part.number,
            f"one of {_some(part.categories)}": part.categories,
            "a seat, counted from the viewer's": part.seats,
        }
        return ", and ".join(way for way, applies in ways.items() if applies)
    if isinstance(part, Grid):
        shape = " × ".join(map(str, part.shape))
        return f"a board of {part.board[0]} × {part.board[1]}" if part.board else f"{shape} numbers"
    if isinstance(part, Items):
        are_records = not part.item.is_scalar
        ways = {
            "its length": part.length,
            f"each of its first {part.places}{', with shared weights' * are_records}": part.places,
            "its last": part.last,
            "the sums of their fields" if are_records else "a count of each": part.sums,
            f"a count of each of {_some([*part.counted])}": part.counted,
        }
        kind = "a set" if part.is_unordered else "a list"
        return f"{kind}: {'; '.join(way for way, applies in ways.items() if applies)}"
    is_by_seat = isinstance(part, Fields) and part.by == "seat"
    return "an entry for each seat, the viewer's first" * is_by_seat


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - MOST_SHOWN:,} more" if len(names) > MOST_SHOWN else ""
    return ", ".join(names[:MOST_SHOWN]) + more
