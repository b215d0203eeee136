"""A PlainGame at a table.

It goes by the author's own methods, so that forced decisions are put to their seats and told like
any other. Skipping them, as training does, would give away who had no choice.
"""

import random
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from botsys.decisions.choice import Choice
from botsys.decisions.kinds import Chosen, Decision, Subset
from botsys.decisions.subsets import WholeSubset
from botsys.decisions.wording import answer_in_words
from botsys.encoder.data import plain
from botsys.encoder.shapes import are_numbers, shape_of
from botsys.engine.answer import act
from botsys.engine.bot import Bot
from botsys.engine.presenter import Answers, Happening, Json, Marks, Presenter, Reply, filled_square
from botsys.engine.rules import Setup
from botsys.games.plain.authored import state_after
from botsys.games.plain.position import Position
from botsys.support.arrays import Floats, States

if TYPE_CHECKING:
    from botsys.games.plain.game import PlainGame

MOST_SQUARES = 400


class PlainPresenter(Presenter):
    game: "PlainGame[Any]"

    def __init__(self, game: "PlainGame[Any]", has_own_show: bool) -> None:
        super().__init__(game)
        self._has_own_show = has_own_show

    def start(self, setup: Setup, key: int, loadouts: Sequence[Json]) -> States:
        state = self.game.deal(loadouts, random.Random(key))
        return np.fromiter([Position(state, setup.players)], object)

    def is_over(self, states: States) -> bool:
        return not self.decisions(states)

    def decisions(self, states: States) -> dict[int, Decision]:
        if not (asked := self.game.decision(states[0].state)):
            return {}
        return {int(asked[0]): asked[1].by_name() if isinstance(asked[1], Choice) else asked[1]}

    def decision(self, states: States, seat: int) -> Decision:
        return self.decisions(states)[seat]

    def ask(self, bot: Bot, states: States, seat: int, key: int) -> Reply:
        _, picks, source = act(bot, self.game, states[0].state, key, states[0].players)
        decision = self.decision(states, seat)
        chosen, menu = decision.next_pick(())
        if isinstance(decision, Subset) and menu and bot.takes_whole_answers(decision.topic):
            decision = WholeSubset.of(decision, chosen)
        for pick in picks:
            chosen, _ = decision.next_pick((*chosen, pick.choice))
        if isinstance(decision, WholeSubset) and decision.whole_menu and menu:
            chosen = decision.plain_picks(chosen) or ()
            return Reply(chosen, np.eye(len(menu.options))[chosen[0]].tolist(), source)
        return Reply(chosen, picks[0].probabilities if picks else [], source)

    def advance(self, states: States, answers: Answers, key: int) -> None:
        (chosen,) = answers.values()
        states[0].state = self._applied(states[0].state, chosen, key)

    def play(
        self, states: States, answers: Answers, key: int, names: Sequence[str]
    ) -> Iterator[Happening]:
        ((seat, chosen),) = answers.items()
        decision = self.decision(states, seat)
        text = self.game.announce(states[0].state, seat, self._action(states[0].state, chosen))
        if text is None and self.game.perfect_information:
            text = f"chooses {answer_in_words(decision, chosen)} ({decision.name})"
        self.advance(states, answers, key)
        yield Happening("moved", [seat], self.state(states), {"text": text and str(text)})

    def state(self, states: States) -> Json:
        return self.view(states, 0, ()) if self.game.perfect_information else {}

    def view(self, states: States, seat: int, names: Sequence[str]) -> Json:
        state = states[0].state
        seen = self._seen(state, seat)
        return {
            "text": str(self.game.show(state, seat)) if self._has_own_show else None,
            "seen": seen,
            "boards": _boards(seen),
        }

    def squares(self, states: States, seat: int) -> list[tuple[int, int] | None]:
        state, decision = states[0].state, self.decision(states, seat)
        boards, menu = _boards(self._seen(state, seat)), decision.menu(())
        # Where something is hidden, trying a move would show what it turns up.
        if not (self.game.perfect_information and boards and menu):
            return []
        options = range(len(menu.options))
        if len(options) > MOST_SQUARES or any(decision.menu((option,)) for option in options):
            return []
        squares = []
        for option in options:
            tried = self._applied(self.game.clone(state), (option,), 0)
            after = _boards(self._seen(tried, seat))
            squares.append(filled_square(boards[0]["marks"], after[0]["marks"]))
        return squares

    def _action(self, state: Any, chosen: Chosen) -> Any:
        asked = self.game.decision(state)
        assert asked
        return asked[1].action(chosen)

    def _applied(self, state: Any, chosen: Chosen, key: int) -> Any:
        returned = self.game.apply(state, self._action(state, chosen), random.Random(key))
        return state_after("apply", returned, state)

    def _seen(self, state: Any, seat: int) -> Json:
        seen = plain(self.game.observe(state, seat))
        return seen if isinstance(seen, dict) else {"view": seen}


def _boards(seen: Json) -> list[Json]:
    shapes = {name: shape_of([value]) for name, value in seen.items()}
    grids = [
        name for name, (shape, own) in shapes.items() if shape[1:] and own and are_numbers(own)
    ]
    return [{"name": name, "marks": _marks(np.array(seen[name], np.float64))} for name in grids]


def _marks(array: Floats) -> Marks:
    """A square's number or, on a board of several planes, those of the planes that hold it."""
    planes = array.reshape(-1, *array.shape[-2:])

    def mark(square: list[float]) -> str:
        if len(square) == 1:
            return f"{square[0]:g}" if square[0] else ""
        held = ((plane, value) for plane, value in enumerate(square, 1) if value)
        return " ".join(f"{plane}" + f":{value:g}" * (value != 1) for plane, value in held)

    return [[mark(square) for square in row] for row in np.moveaxis(planes, 0, -1).tolist()]
