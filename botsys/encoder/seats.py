"""Find the fields of a view that have an entry for each seat, in the order of the seats."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

Path = tuple[str, ...]
ITEM = "*"
"""In a path, for any item of a list."""
FEWEST_CHANGES, LEAST_LEAN = 5, 0.2
_ROLE = re.compile(
    "seat|player|turn|move|lead|dealer|owner|first|start|winner|current|active|declarer|partner",
    re.IGNORECASE,
)


class Probe(NamedTuple):
    """Three views around one move. The last two are None where the rules do not give them."""

    seat: int
    players: int
    before: Any
    after: Any
    """The mover's view after the move."""
    others: Any
    """The next seat's view before the move."""


def fields_by_seat(probes: Sequence[Probe], path: Path = ()) -> Iterator[Path]:
    """The paths of fields indexed by seat, but not of lists already rotated to the viewer."""
    is_by_seat = _is_by_seat([p for p in probes if isinstance(p.before, list | dict)])
    if is_by_seat:
        yield path
    inner = defaultdict[str, list[Probe]](list)
    for probe in probes:
        for key, before in _entries(probe.before):
            if isinstance(before, list | dict):
                after, others = _entry(probe.after, key), _entry(probe.others, key)
                name = ITEM if is_by_seat or isinstance(key, int) else key
                inner[name].append(Probe(probe.seat, probe.players, before, after, others))
    for name, own in inner.items():
        yield from fields_by_seat(own, (*path, name))


def seat_numbers(probes: Sequence[Probe], path: Path = ()) -> Iterator[Path]:
    """The paths of fields that hold an absolute seat number, such as `dealer`."""
    inner = defaultdict[str, list[Probe]](list)
    for probe in probes:
        for key, before in probe.before.items() if isinstance(probe.before, dict) else ():
            inner[key].append(probe._replace(before=before, others=_entry(probe.others, key)))
    for key, own in inner.items():
        given = [probe for probe in own if probe.before is not None]
        are_seats = all(type(p.before) is int and 0 <= p.before < p.players for p in given)
        if are_seats and len({p.before for p in given}) > 1 and _ROLE.search(key):
            is_own = all((p.before, p.others) == (p.seat, (p.seat + 1) % p.players) for p in given)
            if is_own or all(p.before == p.others for p in given):
                yield (*path, key)
        yield from seat_numbers(own, (*path, key))


def _is_by_seat(probes: Sequence[Probe]) -> bool:
    sizes = {probe.players for probe in probes}
    if not probes or sizes == {1}:
        return False
    if all(isinstance(probe.before, dict) for probe in probes):
        keys = {key for probe in probes for key in probe.before}
        return keys == {*map(str, range(max(sizes)))}
    if not all(type(p.before) is list and len(p.before) == p.players for p in probes):
        return False
    is_public = all(probe.before == probe.others for probe in probes)
    is_square = all(isinstance(p.before[0], list) and len(p.before[0]) == p.players for p in probes)
    is_no_accident = len(sizes) > 1 or (min(sizes) > 2 and not is_square)
    return (is_public and is_no_accident) or _follows_the_mover(probes)


def _follows_the_mover(probes: Sequence[Probe]) -> bool:
    """Whether a move changes the mover's entry consistently more, or less, than the others."""
    leans = defaultdict[int, list[float]](list)
    for seat, players, before, after, _ in probes:
        if isinstance(after, list) and len(after) == players and after != before:
            changed = [old != new for old, new in zip(before, after, strict=True)]
            leans[seat].append(changed[seat] - (sum(changed) - changed[seat]) / (players - 1))
    sure = [own for own in leans.values() if len(own) >= FEWEST_CHANGES]
    means = np.array([np.mean(own) for own in sure])
    if len(sure) < 2 or not (all(means > LEAST_LEAN) or all(means < -LEAST_LEAN)):
        return False
    every = np.concatenate(sure)
    return bool(every.sum() ** 2 > 9 * np.sum(every**2))


def _entries(value: Any) -> Iterator[tuple[Any, Any]]:
    if isinstance(value, list | dict):
        yield from value.items() if isinstance(value, dict) else enumerate(value)


def _entry(value: Any, key: Any) -> Any:
    if isinstance(value, dict):
        return value.get(key)
    is_there = isinstance(value, list) and isinstance(key, int) and key < len(value)
    return value[key] if is_there else None
