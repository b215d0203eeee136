"""Choose how to read each field, from the values that it took in some games."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from botsys.encoder.access import MISSING, turned
from botsys.encoder.containers import Fields, Grid, Items
from botsys.encoder.data import (
    TYPE,
    ClassName,
    Member,
    Unordered,
    form_of,
    token,
    words,
)
from botsys.encoder.readers import Part, Reader, Scalar, row_keys
from botsys.encoder.seats import ITEM, Path
from botsys.encoder.shapes import are_numbers, are_pieces, board_in, places_differ, shape_of

MOST_CATEGORIES, MOST_KEYS = 256, 512
FEW_NUMBERS = 8
"""A record's whole number with no more values than this may be a code, and gets flags too."""
SPARES = 4
SHORT, MOST_PLACES, MOST_FIXED_PLACES = 4, 16, 128
"""Lengths up to which each place is read: of any list; of records; of a list of fixed length."""
SMALL_RECORD = 2
"""A record with at most this many fields, such as a card's rank and suit, is small. A list of
small records is read mainly by counting each distinct one."""


class Sample(NamedTuple):
    value: Any
    """Plain data."""
    game: int
    seat: int
    players: int

    def of(self, value: Any) -> "Sample":
        return Sample(value, self.game, self.seat, self.players)


@dataclass(frozen=True)
class Context:
    """Where a field lies in the view, and how that affects the choice of its reader."""

    by_seat: Collection[Path] = ()
    path: Path = ()
    flagged_numbers: int = 0
    """An integer field with at most this many distinct values is also read one-hot."""
    is_item: bool = False
    """Whether the field is inside a list, where each of its columns is repeated for many items."""

    def into(self, key: str, **changes: Any) -> "Context":
        return replace(self, path=(*self.path, key), **changes)


def fit(samples: Sequence[Sample], context: Context) -> Reader:
    by_form = defaultdict[str, list[Sample]](list)
    for sample in samples:
        by_form[form_of(type(sample.value))].append(sample)
    found: list[Part | str] = [f"it is {each.value}" for each in by_form["other"][:1]]
    if own := by_form["scalar"]:
        found.append(fit_scalar(own, context))
    if context.path in context.by_seat and (own := by_form["record"] + by_form["list"]):
        found.append(_fit_seats(own, context))
    else:
        found += [_fit_record(own, context)] if (own := by_form["record"]) else []
        found += [_fit_list(own, context)] if (own := by_form["list"]) else []
    parts = tuple(each for each in found if isinstance(each, Part))
    return Reader(parts, next((each for each in found if isinstance(each, str)), None))


def fit_scalar(samples: Sequence[Sample], context: Context) -> Scalar | str:
    values = [*{(type(each.value), each.value): each.value for each in samples}.values()]
    numeric = [value for value in values if isinstance(value, int | float)]
    finite = [value for value in numeric if token(value) not in ("nan", "inf", "-inf")]
    tokens, of_numbers = {*map(token, values)}, {*map(token, finite)}
    seats, categories = _seats_among(samples, values, context), tokens - of_numbers
    if 2 < len(of_numbers) <= context.flagged_numbers and all(n == int(n) for n in finite):
        categories = tokens
    enums = {value.enum for value in values if isinstance(value, Member)}
    members = [member for enum in enums if len(enum) <= MOST_CATEGORIES for member in enum]
    categories |= {member.name for member in members}
    texts = [each for each in samples if type(each.value) is str]
    if texts and len(known := recurring(texts, token)) < len(distinct := {t.value for t in texts}):
        categories -= distinct - {*known}
        if not (known or finite or members):
            return "its text is new in nearly every game, as a name or a log is"
    aliases = {token(m.value): m.name for m in members if form_of(type(m.value)) == "scalar"}
    is_open_ended = len({each.value for each in texts}) > 2 and not seats
    return Scalar(
        number=bool(finite) and not (seats and context.is_item),
        categories=tuple(sorted(categories - {*map(str, range(seats))})),
        aliases={value: name for value, name in sorted(aliases.items()) if value not in categories},
        spares=SPARES * is_open_ended,
        seats=seats,
    )


def _seats_among(samples: Sequence[Sample], values: list[Any], context: Context) -> int:
    """The number of seats if the field seems to hold a seat's number, or else 0."""
    players, given = max(each.players for each in samples), [v for v in values if v is not None]
    if players < 2 or {*map(token, given)} != {*map(str, range(players))}:
        return 0
    if any(isinstance(value, bool) for value in given):
        return 0
    is_sure = len(given) < len(values) or isinstance(given[0], str)
    return players if is_sure or not (context.is_item or context.flagged_numbers) else 0


def recurring(
    samples: Sequence[Sample], name_of: Callable[[Any], Hashable], most: int = MOST_CATEGORIES
) -> list[Any]:
    """The names of the commonest values, or none if the next game's would mostly be new."""
    pairs = {(name_of(each.value), each.game) for each in samples}
    games = Counter(name for name, _ in pairs)
    kept: list[Any] = sorted(sorted(games, key=str), key=lambda name: -games[name])[:most]
    repeats = sum(games[name] for name in kept if games[name] > 1)
    return kept if len(games) <= FEW_NUMBERS or repeats > len(pairs) / 2 else []


def _fit_seats(samples: Sequence[Sample], context: Context) -> Fields:
    inner, entries = context.into(ITEM), defaultdict[str, list[Sample]](list)
    for sample in samples:
        for after, entry in enumerate(turned(sample.value, sample.seat, sample.players)):
            entries[str(after)] += [] if entry is MISSING else [sample.of(entry)]
    return Fields({after: fit(own, inner) for after, own in entries.items()}, "seat")


def _fit_record(samples: Sequence[Sample], context: Context) -> Part | str:
    entries = defaultdict[str, list[Sample]](list)
    for sample in samples:
        for key, value in sample.value.items():
            entries[key].append(sample.of(value))
    keyed = [each.of(key) for key, own in entries.items() for each in own]
    if len(entries) > MOST_KEYS or not (len(entries) <= FEW_NUMBERS or recurring(keyed, str)):
        values = [each.of(Unordered(each.value.values())) for each in samples]
        items = _fit_items(values, context)
        return replace(items, of_mapping=True) if isinstance(items, Items) else items
    classes = [each.value for each in entries.get(TYPE, ())]
    if {*map(type, classes)} == {ClassName} and len({*classes}) == 1:
        del entries[TYPE]
    flagged = max(context.flagged_numbers, FEW_NUMBERS) * context.is_item or context.flagged_numbers
    first = samples[0].value
    order = tuple(key for key in first if key in entries) if getattr(first, "is_tuple", 0) else ()
    fields = {
        key: fit(entries[key], context.into(key, flagged_numbers=flagged))
        for key in sorted(entries)
    }
    return Fields(fields, order=order)


def _fit_list(samples: Sequence[Sample], context: Context) -> Part | str:
    lists = [each.value for each in samples]
    if any(isinstance(each, Unordered) for each in lists):
        return _fit_items(samples, context)
    shape, cells = shape_of(lists)
    if grid := _fit_grid(samples, shape, cells, context):
        return grid
    if places_differ(lists):
        inner = context.into(ITEM, flagged_numbers=max(context.flagged_numbers, FEW_NUMBERS))
        columns = (
            [each.of(each.value[place]) for each in samples if place < len(each.value)]
            for place in range(max(map(len, lists)))
        )
        return Fields({str(at): fit(own, inner) for at, own in enumerate(columns)}, "place")
    return _fit_items(samples, context)


def _fit_grid(
    samples: Sequence[Sample], shape: tuple[int, ...], cells: list[Any], context: Context
) -> Grid | None:
    """A `Grid` for a board or a fixed-shape array of numbers; None for others, such as dice."""
    if not shape or not cells or (*context.path, ITEM) in context.by_seat:
        return None
    board = board_in(shape, cells)
    if are_numbers(cells):
        is_bag = len(shape) == 1 and not context.is_item and are_pieces(cells, shape[0])
        return None if is_bag else Grid(shape, Reader((Scalar(number=True),)), board)
    if not board:
        return None
    size = len(cells) // len(samples)
    own = [samples[at // size].of(cell) for at, cell in enumerate(cells)]
    return Grid(shape, fit(own, context.into(ITEM, is_item=True)), board)


def _fit_items(samples: Sequence[Sample], context: Context) -> Items | str:
    lengths = {len(each.value) for each in samples}
    items = [each.of(item) for each in samples for item in each.value]
    are_scalars = all(form_of(kind) == "scalar" for kind in {type(each.value) for each in items})
    flagged = MOST_CATEGORIES * are_scalars
    item = fit(items, context.into(ITEM, is_item=True, flagged_numbers=flagged))
    if items and not item.width:
        return item.left_out or "nothing in it can be read"
    is_unordered = any(isinstance(each.value, Unordered) for each in samples)
    longest, is_fixed = max(lengths), len(lengths) == 1 and not is_unordered
    counted = {} if are_scalars or item.is_relative else _whole_items(items, item)
    sizes = [len(each.value) for each in items if isinstance(each.value, list | dict)]
    is_small = are_scalars or (counted and max(sizes, default=0) <= SMALL_RECORD + _is_typed(items))
    if is_fixed:
        places = min(longest, MOST_PLACES if is_small else MOST_FIXED_PLACES)
    elif is_small:
        places = longest * (longest <= SHORT and not is_unordered)
    else:
        places = min(longest, MOST_PLACES) * (longest <= MOST_PLACES or not counted)
    is_covered = places == longest and not is_small
    return Items(
        item,
        length=not is_fixed or not items,
        places=places,
        last=longest > places and not (is_fixed or is_unordered),
        sums=not (is_fixed and is_covered),
        counted={} if is_covered else counted,
        is_unordered=is_unordered,
    )


def _is_typed(items: Sequence[Sample]) -> bool:
    return any(
        isinstance(i.value, dict) and isinstance(i.value.get(TYPE), ClassName) for i in items
    )


def _whole_items(items: Sequence[Sample], reader: Reader) -> dict[str, Any]:
    """The distinct items by name, if the same ones recur from game to game; otherwise empty."""
    values = [each.value for each in items]
    keys = row_keys(reader.read(values, np.zeros((len(values), 2), np.int64)))
    examples = dict(zip(keys, values, strict=True))
    known = recurring([each.of(key) for each, key in zip(items, keys, strict=True)], bytes)
    if len(known) < len(examples):
        return {}
    by_name = {words(examples[key]): examples[key] for key in sorted(known)}
    return dict(sorted(by_name.items()))
