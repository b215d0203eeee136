"""Kuhn and Leduc poker in words. OpenSpiel only numbers their cards, and states no rules."""

from typing import Any

from botsys.engine.presenter import Json
from botsys.engine.telling import seat_name

_RANKS = "23456789TJQKA"


class Kuhn:
    rules = (
        "Everyone puts 1 chip in the pot and gets one card, from a deck with one card more than "
        "there are players.\n\n"
        "- Bet puts in 1 more chip. After a rival's bet, it calls.\n"
        "- Pass checks. After a rival's bet, it folds.\n\n"
        "The highest card of those who are still in takes the pot."
    )

    def __init__(self, spiel: Any) -> None:
        self.players = spiel.num_players()
        self.ranks = _RANKS[: max(self.players + 1, len(_RANKS) - 1)][-self.players - 1 :]

    def card(self, number: int) -> str:
        return f"{self.ranks[number].replace('T', '10')}♠"

    def shown(self, state: Any, seat: int) -> Json:
        stakes = [1 + (1 in self.moves_of(state, each)) for each in range(self.players)]
        own = self.card(state.history()[seat])
        return {"in the pot": {"seats": stakes}, "your card": own, "pot": sum(stakes)}

    def announce(self, state: Any, action: int) -> str:
        was_bet = 1 in state.history()[self.players :]
        return (("checks", "bets"), ("folds", "calls"))[was_bet][action]

    def news(self, before: Any, after: Any) -> list[str]:
        still_in = self.still_in(after)
        if not after.is_terminal() or len(still_in) < 2:
            return []
        return [f"{seat_name(seat)} shows {self.card(after.history()[seat])}" for seat in still_in]

    def still_in(self, state: Any) -> list[int]:
        seats = range(self.players)
        return [seat for seat in seats if 1 in self.moves_of(state, seat)] or [*seats]

    def moves_of(self, state: Any, seat: int) -> list[int]:
        return [each.action for each in state.full_history() if each.player == seat]


class Leduc(Kuhn):
    rules = (
        "The deck has two cards of each rank, and one rank more than there are players. Everyone "
        "puts 1 chip in the pot and gets one card. After a round of betting one card is turned up "
        "on the table, and a second round follows.\n\n"
        "- Call matches the highest stake. If yours is as high, it checks.\n"
        "- Raise adds 2 chips to that, or 4 in the second round. A round has at most two raises.\n"
        "- Fold gives up your stake.\n\n"
        "A pair with the table's card takes the pot, or else the highest card does: K beats Q, and "
        "Q beats J. Equal cards share it."
    )
    FOLD, CALL = 0, 1

    def __init__(self, spiel: Any) -> None:
        super().__init__(spiel)
        self.suits = "♠" if spiel.get_parameters()["suit_isomorphism"] else "♠♥"

    def card(self, number: int) -> str:
        rank, suit = divmod(number, len(self.suits))
        return super().card(rank)[:-1] + self.suits[suit]

    def shown(self, state: Any, seat: int) -> Json:
        stakes = self.stakes(state)
        return {
            "in the pot": {"seats": stakes},
            "your card": self.card(state.private_card(seat)),
            "table card": self.card(state.public_card()) if state.public_card() >= 0 else None,
            "pot": sum(stakes),
            "round": state.round(),
        }

    def announce(self, state: Any, action: int) -> str:
        seat, stakes = state.current_player(), self.stakes(state)
        if action == self.FOLD:
            return "folds"
        if action == self.CALL:
            return "calls" if stakes[seat] < max(stakes) else "checks"
        return f"raises to {self.stakes(state.child(action))[seat]}"

    def news(self, before: Any, after: Any) -> list[str]:
        if before.public_card() < 0 <= after.public_card():
            return [f"The table card is {self.card(after.public_card())}"]
        return super().news(before, after)

    def still_in(self, state: Any) -> list[int]:
        return [n for n in range(self.players) if self.FOLD not in self.moves_of(state, n)]

    def stakes(self, state: Any) -> list[int]:
        """Each seat's stake, parsed from text, since `money` includes the winnings at the end."""
        antes = state.observation_string(0).rpartition("Ante: ")[2]
        return [*map(int, antes.rstrip("]").split())]


def poker_of(spiel: Any) -> Kuhn | None:
    kind = {"kuhn_poker": Kuhn, "leduc_poker": Leduc}.get(spiel.get_type().short_name)
    return kind(spiel) if kind and not spiel.get_parameters().get("action_mapping") else None
