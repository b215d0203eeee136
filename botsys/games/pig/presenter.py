"""Pig at a table: the state and the events that its board, in `board/`, is drawn from."""

from collections.abc import Iterator, Sequence

import numpy as np

from botsys.engine.bot import Bot
from botsys.engine.presenter import Answers, Happening, Json, Presenter
from botsys.games.pig import rules
from botsys.games.pig.rules import GOAL, HOLD, TURN, TURN_TOTAL
from botsys.support.arrays import States


class PigPresenter(Presenter):
    late_option = "hold"

    def state(self, states: States) -> Json:
        row = states[0].tolist()
        return {"goal": GOAL, "scores": row[:2], "seat": row[TURN] & 1, "total": row[TURN_TOTAL]}

    def view(self, states: States, seat: int, names: Sequence[str]) -> None:
        """Nothing is hidden."""

    def play(
        self, states: States, answers: Answers, key: int, names: Sequence[str]
    ) -> Iterator[Happening]:
        shown = self.state(states)
        seat = shown["seat"]
        self.advance(states, answers, key)
        if answers.get(seat) != (HOLD,):
            face = rules.die(np.uint64(key))
            total = rules.total_after(shown["total"], face)
            shown = shown | {"total": total or shown["total"]}
            yield Happening("rolled" if total else "busted", [seat], shown, {"dice": [face]})
        if (scores := states[0, :2].tolist()) != shown["scores"]:
            yield Happening("held", [seat], shown | {"scores": scores})

    def audition(self, bot: Bot, states: States, seat: int) -> None:
        states = states.copy()
        states[0, TURN], states[0, TURN_TOTAL] = seat, 2
        self.ask(bot, states, seat, 0)
