"""A decision among a game's own moves."""

from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from botsys.decisions.kinds import Chosen, Decision, MultipleChoice
from botsys.decisions.picks import Menu
from botsys.encoder.data import told_apart
from botsys.encoder.move import Move
from botsys.support.copying import is_immutable


@dataclass(frozen=True)
class Choice(Decision):
    """The action is one of the moves. They are any plain values, such as tuples or dataclasses."""

    kind = "choice"
    moves: Sequence[Any]

    def __post_init__(self) -> None:
        given: Any = self.moves
        if isinstance(given, str) or not isinstance(given, Iterable):
            raise self._refuse(f"needs a list of moves, not {given!r}")
        # A set's order differs between processes.
        moves = sorted(given, key=lambda m: Move.of(m).name) if isinstance(given, Set) else [*given]
        if not moves:
            raise self._refuse("has no legal move: give it at least one")
        object.__setattr__(self, "moves", moves)

    @cached_property
    def as_data(self) -> list[Move]:
        return [*map(Move.of, self.moves)]

    @cached_property
    def names(self) -> tuple[str, ...]:
        return told_apart([move.name for move in self.as_data])

    @cached_property
    def suits_copies(self) -> bool:
        """Whether the moves are immutable, so that a copy of the state can reuse them."""
        return all(map(is_immutable, self.moves))

    def by_name(self) -> MultipleChoice:
        """The same decision as a choice among the moves' names, to show to people."""
        return MultipleChoice(self.name, self.names, phase=self.phase, text=self.text)

    def menu(self, chosen: Chosen) -> Menu | None:
        return None if chosen else Menu(_LazyNames(self))

    def action(self, chosen: Chosen) -> Any:
        return self.moves[chosen[0]]

    def _choices(self, action: Any) -> Chosen:
        """Among equal moves prefer the same object, then the same class, as named tuples need."""
        equal = [at for at, move in enumerate(self.moves) if move is action or move == action]
        if not equal:
            raise ValueError(f"{action!r} is not among its moves")

        def unlikeness(at: int) -> tuple[bool, bool]:
            return self.moves[at] is not action, type(self.moves[at]) is not type(action)

        return (min(equal, key=unlikeness),)


class _LazyNames(Sequence[str]):
    """The moves' names, made on first use: look-ahead mostly needs only how many there are."""

    def __init__(self, choice: Choice) -> None:
        self._choice = choice

    def __len__(self) -> int:
        return len(self._choice.moves)

    def __getitem__(self, at: Any) -> Any:
        return self._choice.names[at]

    def __iter__(self) -> Iterator[str]:
        return iter(self._choice.names)


@dataclass(frozen=True)
class EncodedChoice(Choice):
    """A `Choice` from a request, with the menu that the game's move encoder made for it."""

    encoded: Menu

    def menu(self, chosen: Chosen) -> Menu | None:
        return None if chosen else self.encoded
