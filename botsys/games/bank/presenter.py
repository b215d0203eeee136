"""BANK at a table: the state and the events that its board, in `board/`, is drawn from."""

from collections.abc import Iterator, Sequence

import numpy as np

from botsys.engine.bot import Bot
from botsys.engine.game import Game
from botsys.engine.presenter import Answers, Company, Happening, Json, Presenter
from botsys.engine.rules import Setup
from botsys.games.bank import rules
from botsys.games.bank.coach import advise
from botsys.games.bank.review import review
from botsys.support.arrays import States


class BankPresenter(Presenter):
    game: Game
    late_option = "bank"  # Rolling would have the table wait for the same person again.

    def state(self, states: States) -> Json:
        """With a `seat` added, this is a state that the decide routes take."""
        *seats, table = states[0].tolist()
        return {
            "round": table[rules.ROUND],
            "rounds": table[rules.ROUNDS],
            "roll": table[rules.ROLL],
            "pot": table[rules.POT],
            "players": [{"score": s[rules.SCORE], "banked": bool(s[rules.BANKED])} for s in seats],
        }

    def view(self, states: States, seat: int, names: Sequence[str]) -> None:
        """A sealed call is the only secret, and the table keeps that."""

    def play(
        self, states: States, answers: Answers, key: int, names: Sequence[str]
    ) -> Iterator[Happening]:
        """One step of the rules can be a reveal, a throw and the end of a round."""
        shown = self.state(states)
        self.advance(states, answers, key)
        after, throw = self.state(states), {"dice": rules.dice(np.uint64(key))}
        if bankers := sorted(seat for seat, chosen in answers.items() if chosen == (rules.BANK,)):
            for seat in bankers:
                shown["players"][seat] = {"score": after["players"][seat]["score"], "banked": True}
            yield Happening("banked", bankers, shown)
        if after["round"] > shown["round"]:
            if still_in := [n for n, player in enumerate(shown["players"]) if not player["banked"]]:
                shown = shown | {"roll": shown["roll"] + 1}
                yield Happening("busted", still_in, shown, throw)
            yield Happening("round-ended", [], shown)
        elif after["roll"] > shown["roll"]:
            yield Happening("rolled", [], after, throw)

    def audition(self, bot: Bot, states: States, seat: int) -> None:
        """Ask the bot for a call before a risky roll, which makes ~perfect solve or refuse."""
        states = states.copy()
        table = states[0, rules.TABLE]
        table[rules.ROLL], table[rules.CALLER] = table[rules.SAFE_ROLLS] + 1, seat
        self.ask(bot, states, seat, 0)

    def coach(self, company: Company, states: States, seat: int, key: int) -> Json:
        return advise(self.game, company, states, seat, key).model_dump()

    def review(self, setup: Setup, events: Sequence[Happening], company: Company) -> Json:
        return review(self.game, setup, events, company).model_dump()
