"""Which call to make, what each is worth, and why.

Good play is mixed, and a small gap between playouts may only be luck or a wrong guess at how people
play. So the coach draws a call as the bot does, and overrules it if the playouts clearly disagree.
"""

from typing import cast

from pydantic import Field

from botsys.engine.game import Game
from botsys.engine.presenter import Company
from botsys.games.bank.chances import Chances, estimate
from botsys.games.bank.phrases import Call, Facts, Reason, facts_of, reasons_for, say, sentence
from botsys.support.arrays import States

SAME = 0.02
"""In a close call, chances within this gap are given as equal. Past it, the higher one is taken."""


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
    settled = cast(Call, say("sure_call", facts)) or chances.clearly_better
    if not settled and chances.gap <= SAME:
        either = dict.fromkeys(chances.win_chances, chances.mean)
        chances = chances.model_copy(update={"win_chances": either})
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
