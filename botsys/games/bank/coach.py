"""Which call to make, what each is worth, and why."""

from typing import cast

from pydantic import Field

from botsys.engine.game import Game
from botsys.engine.presenter import Company
from botsys.games.bank.chances import Chances, estimate
from botsys.games.bank.phrases import Call, Facts, Reason, facts_of, reasons_for, say, sentence
from botsys.support.arrays import States


class Advice(Chances):
    call: Call
    headline: str
    close: bool = Field(description="Neither call is clearly better")
    probabilities: dict[str, float] = Field(description="How often the bot makes each call here")
    situation: str
    reasons: list[Reason] = Field(description="The first speaks for the call")


def advise(game: Game, company: Company, states: States, seat: int, key: int) -> Advice:
    """The same key gives the same advice."""
    (drawn,), (rolls, banks), _ = game.presenter.ask(company.adviser, states, seat, key)
    facts, chances = facts_of(states[0], seat), estimate(game, company, states[0], seat)
    return advice_from(facts, chances, "bank" if drawn else "roll", {"roll": rolls, "bank": banks})


def advice_from(facts: Facts, chances: Chances, drawn: Call, mix: dict[str, float]) -> Advice:
    """The call with the higher chance or, if they are equal, the one that the bot has `drawn`."""
    settled = cast(Call, say("sure_call", facts)) or chances.clearly_better
    call = settled or chances.better or drawn
    return Advice(
        **dict(chances),
        call=call,
        headline=sentence("headline", facts | {"close": not settled, "banks": call == "bank"}),
        close=not settled,
        probabilities=mix,
        situation=sentence("situation", facts),
        reasons=reasons_for(call, facts),
    )
