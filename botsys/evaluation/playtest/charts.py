"""A playtest's figures, drawn from its JSON."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from plotly.graph_objects import Figure

from botsys.evaluation.estimates import Estimate
from botsys.evaluation.playtest.offers import Option
from botsys.evaluation.report.charts import BLUE, results, styled
from botsys.evaluation.wording import MEASURES, numbered, ordinal

MOST_BARS, LONGEST_LABEL = 16, 24


def charts_of(fields: Mapping[str, Any]) -> dict[str, Figure]:
    goal = fields["goal"]
    key = "seat_win_rates" if goal == "win" else "seat_mean_scores"
    figures, pairs = {}, zip(fields[key], fields[f"{key}_ci95"], strict=True)
    if fields["players"] > 1:
        seats = {
            ordinal(seat + 1): Estimate(mean, *ends) for seat, (mean, ends) in enumerate(pairs)
        }
        even = float(np.mean(fields[key]))
        figures["seats"] = results(goal, seats).add_vline(even, line_dash="dot")
    tested = [each for each in fields["options"] if each["loss_without"] is not None]
    if dearest := sorted(tested, key=lambda each: -abs(each["loss_without"]))[:MOST_BARS]:
        labels = numbered(
            [_shortened(str(Option(each["decision"], each["option"]))) for each in dearest]
        )
        losses = [Estimate(each["loss_without"], *each["loss_without_ci95"]) for each in dearest]
        bars = results(goal, dict(zip(labels, losses, strict=True)))
        figures["options"] = bars.update_xaxes(title=f"{MEASURES[goal]} lost without it")
    figures["decisions"] = _histogram(fields["decisions_histogram"], "decisions in a game", "games")
    if widths := fields["options_histogram"]:
        figures["options_a_decision"] = _histogram(widths, "options in a decision", "decisions")
    return figures


def _shortened(label: str) -> str:
    """Cut a long label. The table beside the chart has the whole name."""
    return label if len(label) <= LONGEST_LABEL else f"{label[: LONGEST_LABEL - 1]}…"


def _histogram(counts: Sequence[Sequence[int]], across: str, up: str) -> Figure:
    values, weights = np.array(counts).T
    figure = Figure().add_histogram(
        x=values, y=weights / weights.sum(), histfunc="sum", nbinsx=40, marker_color=BLUE
    )
    figure.update_xaxes(title=across, tickformat=",d").update_yaxes(title=up, tickformat=".0%")
    return styled(figure.update_layout(bargap=0.05), 260)
