"""A PlainGame at a table.

It goes by the author's own methods, so that forced decisions are put to their seats and told like
any other. Skipping them, as training does, would give away who had no choice.
"""

import random
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from botsys.adapters.plain.authored import defines, state_after
from botsys.adapters.plain.boards import boards_of
from botsys.adapters.plain.drawing import layout_of
from botsys.adapters.plain.lockstep import LockstepRules
from botsys.adapters.plain.position import Position
from botsys.decisions.choice import Choice
from botsys.decisions.kinds import Chosen, Decision, Subset
from botsys.decisions.subsets import WholeSubset
from botsys.decisions.wording import answer_in_words
from botsys.encoder.data import plain
from botsys.engine.answer import act
from botsys.engine.boards import Square, filled_square, named_square
from botsys.engine.bot import Bot
from botsys.engine.presenter import Answers, Happening, Json, Presenter, Reply
from botsys.engine.rules import Setup
from botsys.engine.telling import listening
from botsys.support.arrays import States

MOST_SQUARES = 400


class PlainPresenter(Presenter):
    game: LockstepRules[Any]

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
        with listening() as news:
            self.advance(states, answers, key)
        public = self.state(states)
        yield Happening("moved", [seat], public, {"text": text and str(text)})
        for line in news:
            yield Happening("told", [], public, {"text": line})

    def state(self, states: States) -> Json:
        return self.view(states, 0, ()) if self.game.perfect_information else {}

    def view(self, states: States, seat: int, names: Sequence[str]) -> Json:
        state, players = states[0].state, states[0].players
        seen, layout = plain(self.game.observe(state, seat)), layout_of(self.game)
        own = plain(self.game.show(state, seat)) if defines(self.game, "show") else seen
        return {
            "text": own if isinstance(own, str) else None,
            "shown": None if isinstance(own, str) else layout.draw(own, seen, players),
            "seen": seen if isinstance(seen, dict) else {"view": seen},
            "boards": self._boards(state, seat, players),
        }

    def squares(self, states: States, seat: int) -> list[Square | None]:
        state, players, decision = states[0].state, states[0].players, self.decision(states, seat)
        boards, menu = self._boards(state, seat, players), decision.menu(())
        if not (boards and menu):
            return []
        options = range(len(menu.options))
        if len(options) > MOST_SQUARES or any(decision.menu((option,)) for option in options):
            return []
        if not self.game.perfect_information:  # Trying a move would show what it turns up.
            return [named_square(boards[0], label) for label in menu.options]
        squares = []
        for option in options:
            after = self._boards(self._applied(self.game.clone(state), (option,), 0), seat, players)
            squares.append(filled_square(boards[0]["marks"], after[0]["marks"]) if after else None)
        return squares

    def _action(self, state: Any, chosen: Chosen) -> Any:
        asked = self.game.decision(state)
        assert asked
        return asked[1].action(chosen)

    def _applied(self, state: Any, chosen: Chosen, key: int) -> Any:
        returned = self.game.apply(state, self._action(state, chosen), random.Random(key))
        return state_after("apply", returned, state)

    def _boards(self, state: Any, seat: int, players: int) -> list[Json]:
        if not layout_of(self.game).boards:
            return []
        return boards_of(self.game, players, seat).draw(plain(self.game.observe(state, seat)))
