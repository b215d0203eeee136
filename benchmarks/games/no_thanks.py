"""No Thanks!, with the features that an author writes at first try, and a short rule bot."""

from collections.abc import Mapping, Sequence
from random import Random
from typing import Any

import botsys

State = dict[str, Any]

CARDS = range(3, 36)


def points(cards: set[int]) -> int:
    return sum(card for card in cards if card - 1 not in cards)


def rule(state: State, seat: int, decision: Any, rng: Random) -> Any:
    mine, chips = state["cards"][seat], state["chips"][seat]
    chip_worth = 3 if chips <= 3 else 2 if chips <= 8 else 1.5
    return points(mine | {state["deck"][-1]}) - points(mine) <= state["pot"] * chip_worth


class TakeTrainer(botsys.YesNoTrainer):
    decision = "take"


class NoThanks(botsys.PlainGame[State]):
    trainers = (TakeTrainer,)
    players = range(3, 6)
    usual_players = 4
    strategies = {"rule": botsys.RuleBot(rule)}  # noqa: RUF012

    def deal(self, loadouts: Sequence[Mapping[str, Any]], rng: Random) -> State:
        return {
            "deck": rng.sample(CARDS, 24),
            "pot": 0,
            "seat": 0,
            "chips": [11 for _ in loadouts],
            "cards": [set() for _ in loadouts],
        }

    def decision(self, state: State) -> tuple[int, botsys.Decision] | None:
        return (
            (state["seat"], botsys.YesNo("take", text="Take the card?")) if state["deck"] else None
        )

    def apply(self, state: State, take: Any, rng: Random) -> None:
        seat = state["seat"]
        if take or state["chips"][seat] == 0:
            state["cards"][seat].add(state["deck"].pop())
            state["chips"][seat] += state["pot"]
            state["pot"] = 0
        else:
            state["chips"][seat] -= 1
            state["pot"] += 1
            state["seat"] = (seat + 1) % len(state["chips"])

    def resample(self, state: State, seat: int, rng: Random) -> None:
        # Chips can be counted, so only the cards under the top one are unknown.
        seen = set(state["deck"][-1:]).union(*state["cards"])
        state["deck"][:-1] = rng.sample(
            [card for card in CARDS if card not in seen], len(state["deck"][:-1])
        )

    def score(self, state: State, seat: int) -> Any:
        return state["chips"][seat] - points(state["cards"][seat])

    def observe(self, state: State, seat: int) -> dict[str, Any]:
        mine = state["cards"][seat]
        theirs = set().union(*state["cards"]) - mine
        return {
            "card": state["deck"][-1] if state["deck"] else 0,
            "pot": state["pot"],
            "chips": state["chips"][seat],
            "left": len(state["deck"]),
            "players": len(state["chips"]),
            **{f"mine {card}": card in mine for card in CARDS},
            **{f"theirs {card}": card in theirs for card in CARDS},
        }
