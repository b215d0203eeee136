"""An OpenSpiel game at a table."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from typing import Any

from botsys.adapters.openspiel.loading import in_full_view
from botsys.adapters.openspiel.rules import SpielRules
from botsys.adapters.openspiel.wording import fields_in, is_public, random_moves, seen_in_words
from botsys.decisions.kinds import Decision, MultipleChoice
from botsys.engine.boards import SAMPLED_MOVES, Marks, SampledMove, Square, filled_square, legend_of
from botsys.engine.presenter import Answers, Happening, Json, Presenter
from botsys.support.arrays import States

_ROW_NUMBERS = re.compile(r"^\s*\d+|\d+\s*$")
_PREAMBLE = re.compile(r"^(Player: \d+ Action: |player=\d+ move=|Play )")
_EMPTY = ".-+"
"""Marks that may mean an empty square. The first found on a game's opening board is used."""


class SpielPresenter(Presenter):
    game: SpielRules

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
        spiel, before, poker = self.game.spiel, states["state"][0].clone(), self.game.poker
        action, text = before.legal_actions()[chosen[0]], None
        if poker:
            text = poker.announce(before, action)
        elif in_full_view(spiel) or is_public(self.game, before, action):
            text = f"plays {_PREAMBLE.sub('', self.decision(states, seat).action(chosen))}"
        self.advance(states, answers, key)
        yield Happening("moved", [seat], self.state(states), {"text": text})
        for line in poker.news(before, states["state"][0]) if poker else ():
            yield Happening("told", [], {}, {"text": line})

    def state(self, states: States) -> Json:
        if not in_full_view(self.game.spiel):
            return {}
        state = states["state"][0]
        if marks := _marks(self.game, state):
            return {"boards": [{"name": "board", "marks": marks, **_legend(self.game)}]}
        return {"text": str(state), "shown": fields_in(str(state), self.game.usual_players)}

    def view(self, states: States, seat: int, names: Sequence[str]) -> Json | None:
        game, state = self.game, states["state"][0]
        if in_full_view(game.spiel):
            return None
        text = seen_in_words(game.spiel, state, seat)
        shown = game.poker.shown(state, seat) if game.poker else fields_in(text, game.usual_players)
        return {"text": text, "shown": shown}

    def squares(self, states: States, seat: int) -> list[Square | None]:
        state = states["state"][0]
        if not (before := _marks(self.game, state)):
            return []
        results = (_marks(self.game, state.child(action)) for action in state.legal_actions())
        return [filled_square(before, after) if after else None for after in results]


@cache
def _legend(game: SpielRules) -> Json:
    moves = []
    for state, action in islice(random_moves(game.spiel), SAMPLED_MOVES):
        if (before := _marks(game, state)) and (after := _marks(game, state.child(action))):
            label = state.action_to_string(action)
            moves.append(SampledMove(state.current_player(), label, before, after))
    return legend_of(moves)


def _marks(game: SpielRules, state: Any) -> Marks | None:
    """The board as the game prints it. Its tensor gives the size, but may be upside down."""
    if not game.board_layouts:
        return None
    *_, rows, columns = game.board_layouts[0]
    lines = _printed_rows(state, columns)
    opening = "".join(_printed_rows(game.spiel.new_initial_state(), columns))
    empty = next((mark for mark in _EMPTY if mark in opening), _EMPTY[0])
    marks = [[mark.replace(empty, "") for mark in line] for line in lines]
    return marks if len(marks) == rows else None


def _printed_rows(state: Any, columns: int) -> list[str]:
    lines = [_ROW_NUMBERS.sub("", line) for line in str(state).splitlines()]
    rows = [line for line in lines if len("".join(line.split())) == columns]
    rows = [line for line in rows if not "".join(line.lower().split()).startswith("abc")]
    is_slanted = len({len(line) - len(line.lstrip()) for line in rows}) > 1  # As Hex is.
    return [] if is_slanted else ["".join(line.split()) for line in rows]
