"""The one shape of every decision: pick one of the legal options."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, repeat
from typing import Literal, NamedTuple

import numpy as np

from botsys.support.arrays import Bools, Floats, Ints, Keys, States

FeaturedKind = Literal["yes-no", "multiple-choice", "integer", "candidate", "subset", "assignment"]
"""The kinds whose options come with their own names and numbers, and need no encoder."""
Kind = FeaturedKind | Literal["choice"]


class Topic(NamedTuple):
    """What a decision is about, which is all that routing to a trainer looks at."""

    name: str
    kind: Kind
    phase: str = ""
    text: str = ""
    dominant: str | None = None
    """The first option, if it is never worse than the others. Trained bots take it unasked."""


class Menu(NamedTuple):
    """The legal options of one pick, and their features if they have more than their names."""

    options: Sequence[str]
    rows: Sequence[Sequence[float]] | Floats | None = None


class Origin(NamedTuple):
    """The games that picks were asked in. They hold secrets, which a fair bot must not read."""

    states: States
    rows: Ints
    seats: Ints
    luck: Keys
    """The move's random key for each row of `states`. Bots draw from `engine.luck.own_keys`."""


@dataclass(slots=True)
class Picks:
    """A batch of n picks on one topic: what a bot is asked.

    `options`, `legal` and `candidates` have an entry for each pick, or one that all share.
    """

    topic: Topic
    state: Floats
    """(n, features): what the deciding seat may know."""
    options: Sequence[tuple[str, ...]]
    """What each option means, in words that are unique within the pick."""
    legal: Bools
    """(n or 1, options). Shorter lists of options are padded with False."""
    candidates: Floats | None = None
    """(n or 1, options, columns): the options' features. None if they have only their names."""
    origin: Origin | None = None
    """None if only features are known, as in a request that carries no state."""

    @classmethod
    def of(cls, topic: Topic, state: Floats, menus: Sequence[Menu]) -> "Picks":
        """A pick for each menu. Their rows, if they have any, must be equally long."""
        options = [tuple(menu.options) for menu in menus]
        sizes = np.fromiter(map(len, options), np.int64)
        legal = np.arange(sizes.max()) < sizes[:, None]
        candidates = None
        if isinstance(menus[0].rows, np.ndarray):
            candidates = np.zeros((*legal.shape, menus[0].rows.shape[1]))
            candidates[legal] = np.concatenate([menu.rows for menu in menus])
        elif rows := [row for menu in menus if menu.rows for row in menu.rows]:
            candidates = np.zeros((*legal.shape, len(rows[0])))
            candidates[legal] = rows
        return cls(topic, state, options, legal, candidates)

    def __len__(self) -> int:
        return len(self.state)

    def take(self, which: slice | Ints) -> "Picks":
        """Some of the picks."""
        rows = np.arange(len(self))[which]
        options, legal, candidates, origin = self.options, self.legal, self.candidates, self.origin
        return Picks(
            self.topic,
            self.state[which],
            options if len(options) == 1 else [options[row] for row in rows.tolist()],
            legal if len(legal) == 1 else legal[which],
            candidates if candidates is None or len(candidates) == 1 else candidates[which],
            origin and origin._replace(rows=origin.rows[which], seats=origin.seats[which]),
        )

    def options_of(self, pick: int) -> tuple[str, ...]:
        return self.options[pick % len(self.options)]

    def candidate_rows(self, columns: tuple[str, ...]) -> Floats:
        """The options' features. An option with only a name has a 1 in the column of that name."""
        if self.candidates is None:
            return self.named_rows(columns)
        if (features := self.candidates.shape[2]) == len(columns):
            return self.candidates
        rows = np.zeros((len(self), self.legal.shape[1], len(columns))) + self.named_rows(columns)
        rows[:, :, -features:] = self.candidates
        return rows

    def legal_options(self, columns: tuple[str, ...]) -> tuple[Ints, Ints, Ints, Floats]:
        """Four arrays, with an entry for each legal option: pick, index in it, column, features.

        The column is the one with the option's name, or -1. The features fill the last columns.
        """
        legal, candidates = self.legal, self.candidates
        rows, places = np.nonzero(legal if len(legal) == len(self) else legal.repeat(len(self), 0))
        if candidates is None:
            features = np.empty((len(rows), 0))
        else:
            features = candidates[rows % len(candidates), places]
        if features.shape[1] == len(columns):
            named = np.full(len(rows), -1)
        elif len(self.options) == 1:
            named = _columns_named(self.options[0], columns)[places]
        else:
            every = map(_places(columns).get, chain.from_iterable(self.options), repeat(-1))
            sizes = np.fromiter(map(len, self.options), np.int64)
            named = np.fromiter(every, np.int64)[(sizes.cumsum() - sizes)[rows] + places]
        return rows, places, named, features

    def named_rows(self, columns: tuple[str, ...]) -> Floats:
        width = self.legal.shape[1]
        if len(self.options) == 1:
            return named_rows(self.options[0], columns, width)
        return np.concatenate([named_rows(options, columns, width) for options in self.options])


@lru_cache(maxsize=1024)
def _places(columns: tuple[str, ...]) -> dict[str, int]:
    return {name: place for place, name in enumerate(columns)}


@lru_cache(maxsize=1024)
def _columns_named(options: tuple[str, ...], columns: tuple[str, ...]) -> Ints:
    places = _places(columns)
    return np.array([places.get(name, -1) for name in options])


@lru_cache(maxsize=1024)
def named_rows(options: tuple[str, ...], columns: tuple[str, ...], width: int) -> Floats:
    """(1, width, columns): a 1 wherever an option and a column have the same name."""
    rows = np.zeros((1, width, len(columns)))
    for row, option in enumerate(options):
        if option in columns:
            rows[0, row, columns.index(option)] = 1.0
    return rows
