"""A BANK position as clients describe it, and the way back to the rules' own state."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Annotated, NotRequired

import numpy as np
from pydantic import AfterValidator, Field
from typing_extensions import TypedDict

from botsys.engine.request import Restored, StateSchema
from botsys.games.bank import rules
from botsys.games.bank.house_rules import MAX_ROUNDS, HouseRules
from botsys.games.bank.rules import MAX_POINTS, TABLE
from botsys.support.arrays import Ints
from botsys.support.compiled import kernel

Points = Annotated[int, Field(ge=0, le=MAX_POINTS)]
_USUAL_RULES = HouseRules.model_validate({})


# Typed dicts, since pydantic checks them several times faster than it builds models.
class PastRound(TypedDict, total=False):
    banked_at: Annotated[Points | None, Field(description="The pot banked; null after a bust")]
    passed: Annotated[
        Points | None, Field(description="The largest pot let ride from the third roll on")
    ]


class BankPlayer(TypedDict):
    score: Annotated[Points, Field(description="With what was banked in this round")]
    banked: bool
    history: NotRequired[Annotated[list[PastRound], Field(max_length=MAX_ROUNDS)] | None]


class BankState(TypedDict):
    round: Annotated[int, Field(ge=1, le=MAX_ROUNDS)]
    rounds: Annotated[int, Field(ge=1, le=MAX_ROUNDS)]
    roll: Annotated[Points, Field(ge=1, description="Rolls made so far in this round")]
    pot: Points
    seat: Annotated[int, Field(ge=0, le=19, description="The asking player's index")]
    players: Annotated[list[BankPlayer], Field(min_length=2, max_length=20)]


def _checked(state: BankState) -> BankState:
    seat, players = state["seat"], state["players"]
    if state["round"] > state["rounds"]:
        raise ValueError(f"`round` is {state['round']}, but `rounds` is {state['rounds']}")
    if seat >= len(players):
        raise ValueError(f"`seat` is {seat}, but `players` go from 0 to {len(players) - 1}")
    if players[seat]["banked"]:
        raise ValueError(f"`players.{seat}.banked` is true, so this `seat` has nothing to decide")
    return state


def restore(described: Sequence[BankState], house_rules: HouseRules | None) -> Iterator[Restored]:
    house = house_rules or _USUAL_RULES
    by_size = defaultdict(list)
    for place, state in enumerate(described):
        by_size[len(state["players"])].append(place)
    for size, places in by_size.items():
        numbers = [house.safe_rolls, house.seven_bonus, int(house.calls == "sealed")]
        for place in places:
            state = described[place]
            numbers += state["round"], state["rounds"], state["roll"], state["pot"], state["seat"]
            for player in state["players"]:
                history = player.get("history") or ()
                numbers += player["score"], player["banked"], len(history)
                for past in history:
                    numbers += past.get("banked_at") or 0, past.get("passed") or 0
        states, seats = np.zeros((len(places), size + 1, 8), np.int64), np.empty(len(places), int)
        _fill(states, seats, np.array(numbers, np.int64))
        yield Restored(places, states, seats)


@kernel
def _fill(states: Ints, seats: Ints, numbers: Ints) -> None:
    """Unpack `restore`'s list. One flat list is the cheapest way from Python into an array."""
    at = 3
    for game in range(len(states)):
        table = states[game, TABLE]
        table[rules.SAFE_ROLLS], table[rules.SEVEN_BONUS], table[rules.SEALED] = numbers[:3]
        table[rules.ROUND], table[rules.ROUNDS] = numbers[at], numbers[at + 1]
        table[rules.ROLL], table[rules.POT] = numbers[at + 2], numbers[at + 3]
        table[rules.CALLER] = seats[game] = numbers[at + 4]
        at += 5
        for seat in range(states.shape[1] - 1):
            states[game, seat, rules.SCORE] = numbers[at]
            states[game, seat, rules.BANKED] = numbers[at + 1]
            at += 3
            for _ in range(numbers[at - 1]):
                rules.remember(states, game, seat, numbers[at], numbers[at + 1])
                at += 2


SCHEMA = StateSchema(
    state=Annotated[BankState, AfterValidator(_checked)],
    rules=HouseRules,
    restore=restore,
    example={
        "round": 3,
        "rounds": 10,
        "roll": 5,
        "pot": 142,
        "seat": 0,
        "players": [
            {"score": 210, "banked": False},
            {
                "score": 305,
                "banked": True,
                "history": [{"banked_at": 173, "passed": 148}, {"banked_at": None, "passed": 96}],
            },
        ],
    },
)
