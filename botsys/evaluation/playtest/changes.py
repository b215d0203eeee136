"""Did my change help? A variant's figures minus those of the usual rules, paired by deal."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from botsys.engine.rules import Goal
from botsys.evaluation.playtest.answer import MOST_NAMED, Answer, Finding, Series
from botsys.evaluation.playtest.claims import SLIGHT, Measured, gap_in_words, measured_gap, span_of
from botsys.evaluation.table import Table
from botsys.evaluation.wording import figure


class _Change(NamedTuple):
    name: str
    goal: Goal
    before: float
    after: float
    gap: Measured
    games: int
    is_clear: bool

    @property
    def clarity(self) -> float:
        return abs(self.gap.mean) / (self.gap.usual.high - self.gap.usual.low)

    def figures(self) -> list[str]:
        return [figure(self.goal, each, self.gap.usual) for each in (self.before, self.after)]


def changes(
    name: str, usual: Mapping[str, Series], variant: Mapping[str, Series], variants: int
) -> Answer:
    """Compare one variant with the usual rules.

    `variants` is the number of variants in all, which share the risk of a false finding.
    """
    shared = [key for key in usual if key in variant]
    paired = (_change(key, usual[key], variant[key], variants * len(shared)) for key in shared)
    found = [each for each in paired if each]
    clear = sorted((each for each in found if each.is_clear), key=lambda each: -each.clarity)
    ordered = [*clear, *(each for each in found if not each.is_clear)]
    fields = [
        {"figure": each.name, "before": each.before, "after": each.after, "games": each.games}
        | {**each.gap.fields("change"), "is_clear": each.is_clear}
        for each in ordered
    ]
    rows = [
        (
            each.name,
            *each.figures(),
            gap_in_words(each.goal, each.gap.usual),
            "changed" if each.is_clear else "unclear",
        )
        for each in ordered
    ]
    headers = "figure", "before", "after", "change (95% interval)", "verdict"
    answer = Answer({"changes": fields}, details=[Table(f"With {name}", headers, rows)])
    for each in clear[:MOST_NAMED]:
        before, after = each.figures()
        change = gap_in_words(each.goal, each.gap.strict)
        text = f"With {name}, {each.name} goes from {before} to {after}, a change of {change}."
        answer.findings.append(Finding("change", text))
    if len(clear) > MOST_NAMED:
        answer.summary.append(f"With {name}, {len(clear)} figures change in all.")
    elif not clear:
        answer.summary.append(f"With {name}, these games show no clear change.")
    return answer


def _change(name: str, usual: Series, variant: Series, claims: int) -> _Change | None:
    """The paired change in one figure. None if it never varies, or if no deal is in both series."""
    deals, own, theirs = np.intersect1d(usual.deals, variant.deals, return_indices=True)
    before, after, goal = usual.values[own], variant.values[theirs], usual.goal
    both = np.concatenate([before, after])
    if not len(both) or not np.ptp(both):
        return None
    gap = measured_gap(goal, after - before, both, claims)
    is_clear = bool(gap.side_of(0)) and abs(gap.mean) >= SLIGHT * span_of(goal, both)
    return _Change(name, goal, float(before.mean()), float(after.mean()), gap, len(deals), is_clear)
