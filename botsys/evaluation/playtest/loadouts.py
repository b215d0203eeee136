"""Is it fair? Loadout against loadout."""

import copy
from collections.abc import Mapping
from itertools import combinations, permutations
from typing import Any

from botsys.evaluation.playtest.answer import Answer, Finding, some_of
from botsys.evaluation.playtest.budget import Budget
from botsys.evaluation.playtest.claims import SLIGHT
from botsys.evaluation.playtest.duels import Duel
from botsys.evaluation.playtest.self_play import SelfPlay
from botsys.evaluation.table import Table


def loadouts(table: SelfPlay, named: Mapping[str, Mapping[str, Any]], budget: Budget) -> Answer:
    """The same bot plays them all, so that only the loadouts differ."""
    bots = {name: copy.copy(table.bot) for name in named}
    for name, bot in bots.items():
        bot.loadout = named[name]
    pairs = [*(permutations if len(table.teams) > 2 else combinations)(bots, 2)]
    duels = {
        (a, b): Duel.of(part.match(table, bots[a], bots[b]), len(pairs))
        for (a, b), part in zip(pairs, budget.split([1] * len(pairs)), strict=True)
    }
    answer, rows, uneven = Answer({"loadouts": []}), [], []
    for (a, b), duel in sorted(duels.items(), key=lambda item: -abs(item[1].lead.mean)):
        answer.fields["loadouts"].append({"loadout": a, "against": b, **duel.fields()})
        answer.series[f"the result of {a} against {b}"] = duel.series
        rows.append((f"{a} against {b}", *duel.cells()))
        if duel.standing and abs(duel.lead.mean) >= SLIGHT * duel.span:
            uneven.append((a, b))
    if uneven:
        (a, b), others = uneven[0], [f"{a} against {b}" for a, b in uneven[1:]]
        more = f" Also uneven: {some_of(others)}." if others else ""
        text = f"Against the loadout of {b}, that of {a} {duels[a, b].in_words()}.{more}"
        answer.findings.append(Finding("loadout", text))
    answer.details.append(Table("By loadout", ("loadout", *Duel.headers(table.goal)), rows))
    return answer
