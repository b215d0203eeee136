"""Which call to make, what each is worth, and why.

Good play is mixed. The likelier call is seldom "bank", and a rival could learn when it is. So the
coach draws a call as the bot does, and overrules it if playouts clearly disagree.
"""

from typing import cast

from pydantic import BaseModel, Field

from botsys.engine.game import Game
from botsys.engine.luck import derive_seed
from botsys.engine.presenter import Company
from botsys.games.bank.chances import Chances, estimate
from botsys.games.bank.phrases import Call, Facts, Reason, facts_of, reasons_for, say, sentence
from botsys.games.bank.rules import SAFE_ROLLS, TABLE
from botsys.support.arrays import States

MOST_BEHIND = 0.02
"""Even if luck may explain the gap, nobody trusts a call that looks worse by more."""


class Advice(BaseModel):
    call: Call
    headline: str
    close: bool = Field(description="Neither call is clearly better")
    win_chances: dict[str, float] = Field(description="After each call, if the bot then plays on")
    margin: float = Field(description="How far luck may have moved the gap between those")
    probabilities: dict[str, float] = Field(description="How often the bot makes each call here")
    situation: str
    reasons: list[Reason] = Field(description="The first speaks for the call")


def advise(game: Game, company: Company, states: States, seat: int, key: int) -> Advice:
    """The same key gives the same advice."""
    (drawn,), (rolls, banks), _ = game.presenter.ask(company.adviser, states, seat, key)
    chances = estimate(game, company, states[0], seat, derive_seed("playouts", key))
    facts = facts_of(game.presenter.state(states), seat, int(states[0, TABLE, SAFE_ROLLS]))
    return advice_from(facts, chances, "bank" if drawn else "roll", {"roll": rolls, "bank": banks})


def advice_from(facts: Facts, chances: Chances, drawn: Call, mix: dict[str, float]) -> Advice:
    settled = cast(Call, say("sure_call", facts)) or chances.clearly_better
    call = settled or (chances.better if abs(chances.bank - chances.roll) > MOST_BEHIND else drawn)
    return Advice(
        call=call,
        headline=sentence("headline", facts | {"close": not settled, "banks": call == "bank"}),
        close=not settled,
        win_chances={"roll": chances.roll, "bank": chances.bank},
        margin=chances.margin,
        probabilities=mix,
        situation=sentence("situation", facts),
        reasons=reasons_for(call, facts),
    )
