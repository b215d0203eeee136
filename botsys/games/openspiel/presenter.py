"""An OpenSpiel game at a table."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from botsys.decisions.kinds import Decision, MultipleChoice
from botsys.engine.presenter import Answers, Happening, Json, Marks, Presenter, filled_square
from botsys.games.openspiel.loading import in_full_view, tensor_of
from botsys.support.arrays import States

if TYPE_CHECKING:
    from botsys.games.openspiel.game import OpenSpiel

_ROW_NUMBERS = re.compile(r"^\s*\d+|\d+\s*$")
_EMPTY = ".-+"
"""What games print for an empty square. The first that a new game shows is its own."""


class SpielPresenter(Presenter):
    game: "OpenSpiel"

    def decision(self, states: States, seat: int) -> Decision:
        state = states["state"][0]
        actions = state.legal_actions()
        said = [state.action_to_string(action).strip() for action in actions]
        if len(set(said)) < len(said):
            said = [f"{words} ({action})" for words, action in zip(said, actions, strict=True)]
        return MultipleChoice("move", said)

    def play(
        self, states: States, answers: Answers, key: int, names: Sequence[str]
    ) -> Iterator[Happening]:
        ((seat, chosen),) = answers.items()
        move = self.decision(states, seat).action(chosen)
        text = f"plays {move}" if in_full_view(self.game.spiel) else None
        self.advance(states, answers, key)
        yield Happening("moved", [seat], self.state(states), {"text": text})

    def state(self, states: States) -> Json:
        if not in_full_view(self.game.spiel):
            return {}
        state = states["state"][0]
        marks = self._marks(state)
        return {"boards": [{"name": "board", "marks": marks}]} if marks else {"text": str(state)}

    def view(self, states: States, seat: int, names: Sequence[str]) -> Json | None:
        if in_full_view(self.game.spiel):
            return None
        return {"text": seen_in_words(self.game.spiel, states["state"][0], seat)}

    def squares(self, states: States, seat: int) -> list[tuple[int, int] | None]:
        state = states["state"][0]
        if not (before := self._marks(state)):
            return []
        results = (self._marks(state.child(action)) for action in state.legal_actions())
        return [filled_square(before, after) if after else None for after in results]

    def _marks(self, state: Any) -> Marks | None:
        """The board as the game prints it. Its tensor gives the size, but may be upside down."""
        if not self.game.board_layouts:
            return None
        *_, rows, columns = self.game.board_layouts[0]
        lines = _printed_rows(state, columns)
        opening = "".join(_printed_rows(self.game.spiel.new_initial_state(), columns))
        empty = next((mark for mark in _EMPTY if mark in opening), _EMPTY[0])
        marks = [[mark.replace(empty, "") for mark in line] for line in lines]
        return marks if len(marks) == rows else None


def seen_in_words(spiel: Any, state: Any, seat: int) -> str:
    """What a seat may know, in the game's own words if it has any."""
    kind, (tensor, _) = spiel.get_type(), tensor_of(spiel)
    if kind.provides_observation_string and tensor == "observation_tensor":
        return str(state.observation_string(seat))
    if kind.provides_information_state_string:
        return str(state.information_state_string(seat))
    return " ".join(f"{number:g}" for number in getattr(state, tensor)(seat))


def _printed_rows(state: Any, columns: int) -> list[str]:
    lines = [_ROW_NUMBERS.sub("", line) for line in str(state).splitlines()]
    rows = [line for line in lines if len("".join(line.split())) == columns]
    rows = [line for line in rows if not "".join(line.lower().split()).startswith("abc")]
    is_slanted = len({len(line) - len(line.lstrip()) for line in rows}) > 1  # As Hex is.
    return [] if is_slanted else ["".join(line.split()) for line in rows]
