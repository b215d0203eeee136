"""A position in a lay person's words, from phrases.json, which js/phrases.js reads too.

A phrase is a list of [conditions, text], and the first whose conditions all hold is said. In a
text, `{name}` is another phrase or a fact's absolute value; `{#name}` spells a small number out.
"""

import json
import operator
import re
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from botsys.games.bank import rules
from botsys.support.arrays import Ints

Call = Literal["roll", "bank"]
Facts = dict[str, int]

_BOOK = json.loads(Path(__file__).with_name("phrases.json").read_text(encoding="utf-8"))
_SIGNS = {"<": operator.lt, "=": operator.eq, ">": operator.gt}


class Reason(BaseModel):
    about: str = Field(description="A sentence")
    weight: float = Field(description="1 if it speaks for banking, and -1 if for rolling")


def facts_of(state: Ints, seat: int) -> Facts:
    """`state` is one game's, in which the seat is asked for its call."""
    *players, table = state.tolist()
    scores, pot = [player[rules.SCORE] for player in players], table[rules.POT]
    rivals = [other for other in range(len(players)) if other != seat]
    still_in = [other for other in rivals if not players[other][rules.BANKED]]
    to_call = [other for other in still_in if table[rules.SEALED] or other > seat]
    lead, lead_in, lead_to_call = (
        scores[seat] - max((scores[other] for other in some), default=0)
        for some in (rivals, still_in, to_call)
    )
    return {
        "pot": pot,
        "safe": table[rules.ROLL] < table[rules.SAFE_ROLLS],
        "later": table[rules.ROUNDS] - table[rules.ROUND],  # Rounds after this one.
        "rivals": len(rivals),
        "still_in": len(still_in),
        "to_call": len(to_call),  # Those of them who may yet bank this pot.
        "banked": len(rivals) - len(still_in),
        "lead": lead,
        "after": lead + pot,  # The lead after banking.
        "needed": 1 - lead,  # The pot that takes the lead.
        "lead_in": lead_in,  # Over the best rival still in.
        "lead_to_call": lead_to_call,
        "target": lead_in + pot + 1,  # The pot with which the best rival still in passes a bank.
    }


def reasons_for(call: Call, facts: Facts) -> list[Reason]:
    """The first two reasons for the call whose sentences are not empty in this position."""
    reasons = (
        Reason(about=sentence(phrase, facts), weight=weight)
        for phrase, weight in _BOOK["reasons"][call].items()
    )
    return [reason for reason in reasons if reason.about][:2]


def sentence(phrase: str, facts: Facts) -> str:
    text = say(phrase, facts)
    return text[:1].upper() + text[1:]


def say(phrase: str, facts: Facts) -> str:
    def filled(blank: re.Match[str]) -> str:
        is_spelt, name = blank.groups()
        if name not in facts:
            return say(name, facts)
        size, numbers = abs(facts[name]), _BOOK["numbers"]
        return str(numbers[size]) if is_spelt and size < len(numbers) else f"{size:,}"

    text = next(text for conditions, text in _BOOK["phrases"][phrase] if _hold(conditions, facts))
    return re.sub(r"\{(#?)(\w+)\}", filled, text)


def _hold(conditions: str, facts: Facts) -> bool:
    return all(
        _SIGNS[sign](facts[name], facts[bound] if bound in facts else int(bound))
        for name, sign, bound in re.findall(r"(\w+) ([<=>]) (\w+)", conditions)
    )
