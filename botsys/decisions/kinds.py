"""The kinds of decision. Each is a description that reduces to a sequence of picks.

`menu(chosen)` is the next pick, given the indexes chosen from the menus before it, or None when
the decision is made; `action(chosen)` is then what those choices mean. Every path is legal.
"""

import operator
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, NamedTuple, Protocol

from botsys.decisions.picks import Kind, Menu, Topic
from botsys.decisions.ranges import parts_of, range_menu
from botsys.encoder.data import told_apart
from botsys.support.errors import BotsysError

Chosen = tuple[int, ...]

LARGEST_INTEGER = 10**18


class Described(Protocol):
    """Anything that can be chosen, such as a game's own card. Actions hand the same object back."""

    @property
    def label(self) -> str: ...

    @property
    def features(self) -> Sequence[float]: ...


class Candidate(NamedTuple):
    label: str
    features: Sequence[float] = ()


@dataclass(frozen=True)
class Decision(ABC):
    """Trainers are matched to a decision by its kind, name, phase and text."""

    kind: ClassVar[Kind]
    name: str
    _: KW_ONLY
    phase: str = ""
    text: str = ""

    @property
    def topic(self) -> Topic:
        return Topic(self.name, self.kind, self.phase, self.text)

    @abstractmethod
    def menu(self, chosen: Chosen) -> Menu | None: ...

    @abstractmethod
    def action(self, chosen: Chosen) -> Any: ...

    def next_pick(self, chosen: Chosen) -> tuple[Chosen, Menu | None]:
        """Take every forced pick, and return the choices so far and the next real menu, if any."""
        while (menu := self.menu(chosen)) and len(menu.options) == 1:
            chosen += (0,)
        return chosen, menu

    def choices_for(self, action: Any) -> Chosen:
        """The picks that lead to this action, which must be legal."""
        try:
            return self._choices(action)
        except (TypeError, ValueError) as error:
            raise BotsysError(
                f"the action {action!r} is not legal in the decision {self.name!r}: {error}"
            ) from error

    def _choices(self, action: Any) -> Chosen:
        """Raises TypeError or ValueError, with what the decision takes, for an illegal action."""
        raise TypeError(f"{type(self).__name__} cannot turn an action into picks")

    def _refuse(self, cause: str) -> BotsysError:
        return BotsysError(f"the decision {self.name!r} {cause}")

    def _keep(self, field: str) -> None:
        """Keep a copy of a list of candidates, which the game may go on to change."""
        candidates = tuple(getattr(self, field))
        try:
            widths = {len(candidate.features) for candidate in candidates}
        except (AttributeError, TypeError) as error:
            cause = f"needs {field} with a label and features ({error}); botsys.Choice takes any"
            raise self._refuse(cause) from error
        if len(widths) > 1:
            raise self._refuse(f"has {field} with {min(widths)} and with {max(widths)} features")
        object.__setattr__(self, field, candidates)


@dataclass(frozen=True)
class YesNo(Decision):
    """The action is True or False."""

    kind = "yes-no"

    def menu(self, chosen: Chosen) -> Menu | None:
        return None if chosen else Menu(("no", "yes"))

    def action(self, chosen: Chosen) -> bool:
        return chosen == (1,)

    def _choices(self, action: Any) -> Chosen:
        if action not in (False, True):
            raise ValueError("it takes True or False")
        return (int(action),)


@dataclass(frozen=True)
class MultipleChoice(Decision):
    """The action is one of the options."""

    kind = "multiple-choice"
    options: Sequence[str]

    def __post_init__(self) -> None:
        if isinstance(self.options, str) or not all(map(str.__instancecheck__, self.options)):
            raise self._refuse(f"needs a list of strings as its options, not {self.options!r}")
        if not self.options:
            raise self._refuse("has no legal move: give it at least one option")
        object.__setattr__(self, "options", tuple(dict.fromkeys(self.options)))

    def menu(self, chosen: Chosen) -> Menu | None:
        return None if chosen else Menu(tuple(self.options))

    def action(self, chosen: Chosen) -> str:
        return self.options[chosen[0]]

    def _choices(self, action: Any) -> Chosen:
        return (_find(action, self.options),)


@dataclass(frozen=True)
class Integer(Decision):
    """The action is a whole number from `low` to `high`, both included."""

    kind = "integer"
    low: int
    high: int

    def __post_init__(self) -> None:
        for field in ("low", "high"):
            try:
                object.__setattr__(self, field, operator.index(getattr(self, field)))
            except TypeError as error:
                raise self._refuse(f"needs a whole number as `{field}`: {error}") from error
        if self.low > self.high:
            raise self._refuse(f"has no legal move: its range is {self.low} to {self.high}")
        if max(-self.low, self.high) > LARGEST_INTEGER:
            raise self._refuse(f"has a range beyond ±{LARGEST_INTEGER:.0e}")

    def menu(self, chosen: Chosen) -> Menu | None:
        first, last = self._narrowed(chosen)
        return None if chosen and first == last else range_menu(self.low, self.high, first, last)

    def action(self, chosen: Chosen) -> int:
        return self._narrowed(chosen)[0]

    def _choices(self, action: Any) -> Chosen:
        if not self.low <= operator.index(action) <= self.high:
            raise self._refuse(f"takes {self.low} to {self.high}, not {action}")
        chosen: Chosen = ()
        while self.menu(chosen):
            chosen += (sum(last < action for _, last in parts_of(*self._narrowed(chosen))),)
        return chosen

    def _narrowed(self, chosen: Chosen) -> tuple[int, int]:
        span = self.low, self.high
        for choice in chosen:
            span = parts_of(*span)[choice]
        return span


@dataclass(frozen=True)
class CandidateChoice(Decision):
    """The action is one of the candidates, or None for a pass."""

    kind = "candidate"
    candidates: Sequence[Described]
    may_pass: bool = True

    def __post_init__(self) -> None:
        self._keep("candidates")
        if not self.candidates and not self.may_pass:
            raise self._refuse("has no legal move: give it a candidate, or let it pass")

    @staticmethod
    def columns(features: Sequence[str]) -> tuple[str, ...]:
        return "pass", *features

    def menu(self, chosen: Chosen) -> Menu | None:
        if chosen:
            return None
        options = _labels(self.candidates, "pass")
        rows = [(0, *candidate.features) for candidate in self.candidates]
        if self.may_pass:
            return Menu((*options, "pass"), [*rows, _padded((1,), rows)])
        return Menu(options, rows)

    def action(self, chosen: Chosen) -> Described | None:
        return (*self.candidates, None)[chosen[0]]

    def _choices(self, action: Any) -> Chosen:
        return (_find(action, (*self.candidates, None) if self.may_pass else self.candidates),)


@dataclass(frozen=True)
class Subset(Decision):
    """The action is a list of `fewest` to `most` of the candidates, picked one at a time."""

    kind = "subset"
    candidates: Sequence[Described]
    fewest: int = 0
    most: int | None = None

    def __post_init__(self) -> None:
        self._keep("candidates")
        most = len(self.candidates) if self.most is None else self.most
        if not 0 <= self.fewest <= min(most, len(self.candidates)):
            wanted = f"{self.fewest} or more" if self.most is None else f"{self.fewest} to {most}"
            raise self._refuse(f"has no legal move: {wanted} of {len(self.candidates)} candidates")

    @staticmethod
    def columns(features: Sequence[str]) -> tuple[str, ...]:
        return "done", "done × picked", *features

    def menu(self, chosen: Chosen) -> Menu | None:
        picked, left = self.split(chosen)
        if not left or len(picked) == self.most:
            return None
        labels = _labels(self.candidates, "done")
        options = tuple(labels[index] for index in left)
        rows = [(0, 0, *self.candidates[index].features) for index in left]
        if len(picked) >= self.fewest:
            return Menu((*options, "done"), [*rows, _padded((1, len(picked)), rows)])
        return Menu(options, rows)

    def action(self, chosen: Chosen) -> list[Described]:
        return [self.candidates[index] for index in self.split(chosen)[0]]

    def _choices(self, action: Any) -> Chosen:
        left, chosen = list(self.candidates), []
        for candidate in action:
            chosen.append(_find(candidate, left))
            del left[chosen[-1]]
        most = len(self.candidates) if self.most is None else min(self.most, len(self.candidates))
        if not self.fewest <= len(chosen) <= most:
            raise ValueError(f"it takes {self.fewest} to {most} candidates")
        return (*chosen, len(left)) if len(chosen) < most else tuple(chosen)

    def split(self, chosen: Chosen) -> tuple[list[int], list[int]]:
        """The candidates that are picked, and those that still can be."""
        picked: list[int] = []
        left = list(range(len(self.candidates)))
        for choice in chosen:
            if choice == len(left):
                return picked, []
            picked.append(left.pop(choice))
        return picked, left


@dataclass(frozen=True)
class Assignment(Decision):
    """The action is a list with each item's slot, or None for an item that is left out."""

    kind = "assignment"
    items: Sequence[Described]
    slots: Sequence[Described]
    capacity: int = 1
    """How many items fit in a slot."""
    may_skip: bool = False

    def __post_init__(self) -> None:
        self._keep("items")
        self._keep("slots")
        if self.capacity < 1:
            raise self._refuse(f"needs a capacity of 1 or more, not {self.capacity}")
        room = len(self.slots) * self.capacity
        if len(self.items) > room and not self.may_skip:
            raise self._refuse(f"has no legal move: {len(self.items)} items, and room for {room}")

    @staticmethod
    def columns(item_features: Sequence[str], slot_features: Sequence[str]) -> tuple[str, ...]:
        # An item's features are the same for every slot, so only the products can rank slots by it.
        items = [f"item {feature}" for feature in item_features]
        slots = [f"slot {feature}" for feature in slot_features]
        products = (f"{item} × {slot}" for item in items for slot in slots)
        return "skip", "already there", *items, *slots, *products

    def menu(self, chosen: Chosen) -> Menu | None:
        if len(chosen) == len(self.items):
            return None
        item, labels = self.items[len(chosen)], _labels(self.slots, "skip")
        places, free = self._fill(chosen)
        options = tuple(f"{item.label}: {labels[slot]}" for slot in free)
        own, rows = item.features, []
        for slot in free:
            theirs = self.slots[slot].features
            products = [a * b for a in own for b in theirs]
            rows.append((0, places.count(slot), *own, *theirs, *products))
        if self.may_skip:
            return Menu((*options, f"{item.label}: skip"), [*rows, _padded((1,), rows)])
        return Menu(options, rows)

    def action(self, chosen: Chosen) -> list[Described | None]:
        return [None if slot is None else self.slots[slot] for slot in self._fill(chosen)[0]]

    def _choices(self, action: Any) -> Chosen:
        if len(action) != len(self.items):
            raise ValueError(f"it takes a slot for each of {len(self.items)} items")
        chosen: Chosen = ()
        for slot in action:
            free = [self.slots[index] for index in self._fill(chosen)[1]]
            chosen += (_find(slot, (*free, None) if self.may_skip else free),)
        return chosen

    def _fill(self, chosen: Chosen) -> tuple[list[int | None], list[int]]:
        """The slot of each item so far, and the slots that still have room."""
        places: list[int | None] = []
        free = list(range(len(self.slots)))
        for choice in chosen:
            places.append(free[choice] if choice < len(free) else None)
            if choice < len(free) and places.count(free[choice]) == self.capacity:
                del free[choice]
        return places, free


def _find(wanted: object, offered: Sequence[object]) -> int:
    """The index of `wanted`, by identity first, since equal cards may lie in different places."""
    for index, each in enumerate(offered):
        if each is wanted:
            return index
    if wanted not in offered:
        raise ValueError(f"{wanted!r} is not on offer")
    return offered.index(wanted)


def _labels(candidates: Iterable[Described], reserved: str) -> tuple[str, ...]:
    return told_apart([reserved, *(str(candidate.label) for candidate in candidates)])[1:]


def _padded(start: tuple[float, ...], like: Sequence[Sequence[float]]) -> tuple[float, ...]:
    return start + (0,) * (len(like[0]) - len(start)) if like else start
