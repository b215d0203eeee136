"""The report's figures. Plotly reads tags in labels, so every name is escaped."""

from collections.abc import Mapping, Sequence
from html import escape as _escape
from itertools import cycle, product
from typing import Any

import numpy as np
from plotly.colors import qualitative
from plotly.graph_objects import Figure
from plotly.subplots import make_subplots

from botsys.engine.rules import Goal
from botsys.evaluation.estimates import Estimate
from botsys.evaluation.heatmaps import Heatmap
from botsys.evaluation.metrics import Metrics
from botsys.evaluation.wording import MEASURES
from botsys.models.model import Model
from botsys.support.arrays import Floats

MOST_WEIGHTS = 48
"""The most rows, and the most columns, of a model's weights that are drawn."""
_BINS = 40
_FORMATS: dict[Goal, str] = {"win": ".0%", "score": ",.4~g"}
_COLORS = qualitative.D3
BLUE = _COLORS[0]


def training(history: Sequence[Metrics]) -> Figure:
    last_baseline = _text(next(reversed(history[-1].win_rates), ""))
    goal: Goal = "score" if history[-1].scores else "win"
    titles = f"{MEASURES[goal].capitalize()}, with 95% intervals", f"Score against ~{last_baseline}"
    figure = make_subplots(cols=2, subplot_titles=titles)
    x, colors = [metrics.generation for metrics in history], cycle(_COLORS)

    def line(name: str, y: Sequence[float | None], column: int, color: str) -> None:
        figure.add_scatter(x=x, y=y, name=name, line_color=color, row=1, col=column)

    for name, color in zip(history[-1].results, colors, strict=False):
        missing = Estimate(np.nan, np.nan, np.nan)
        rates, low, high = zip(*(m.results.get(name, missing) for m in history), strict=True)
        band = {"fill": "toself", "fillcolor": color, "opacity": 0.2, "hoverinfo": "skip"}
        figure.add_scatter(x=x + x[::-1], y=low + high[::-1], mode="none", showlegend=False, **band)
        line(f"against ~{_text(name)}", rates, 1, color)
    if goal == "win" and any(metrics.against_published is not None for metrics in history):
        line("against the published set", [m.against_published for m in history], 1, next(colors))
    line("median score", [metrics.median_score for metrics in history], 2, next(colors))
    line("mean score", [metrics.mean_score for metrics in history], 2, next(colors))
    figure.update_xaxes(title="generation", dtick=1 if x[-1] <= 10 else None)
    figure.update_yaxes(tickformat=_FORMATS[goal], col=1)
    return styled(figure, 400)


def policies(rows: Mapping[str, Mapping[int, Heatmap]]) -> Figure:
    """A row of heatmaps for each player, with a column for each round."""
    rounds, first = zip(*next(iter(rows.values())).items(), strict=True)
    x, y, option = (_text(name) for name in (first[0].x.name, first[0].y.name, first[0].option))
    figure = make_subplots(
        len(rows),
        len(rounds),
        shared_xaxes="all",
        shared_yaxes="all",
        column_titles=[f"Round {number}" for number in rounds],
        horizontal_spacing=0.015,
        vertical_spacing=0.03,
    )
    for row, (name, by_round) in enumerate(rows.items(), start=1):
        for column, heatmap in enumerate(by_round.values(), start=1):
            figure.add_heatmap(
                x=heatmap.x.values,
                y=heatmap.y.values,
                z=heatmap.chances,
                coloraxis="coloraxis",
                hovertemplate=f"{x} %{{x}}, {y} %{{y}}: {option} %{{z:.0%}}<extra></extra>",
                row=row,
                col=column,
            )
        figure.update_yaxes(title=f"<b>{_text(name[-30:])}</b><br>{y}", row=row, col=1)
    figure.update_xaxes(title=x, row=len(rows))
    bar = {"title": option, "tickformat": ".0%", "thickness": 12}
    figure.update_layout(coloraxis={"cmin": 0, "cmax": 1, "colorscale": "YlGnBu", "colorbar": bar})
    return styled(figure, 90 + 220 * len(rows))


def results(goal: Goal, standings: Mapping[str, Estimate]) -> Figure:
    """A bar for each name."""
    rates, low, high = np.array([*standings.values()]).T
    figure = Figure().add_bar(
        x=rates,
        y=[*map(_text, standings)],
        error_x={"array": high - rates, "arrayminus": rates - low},
        orientation="h",
        marker_color=BLUE,
    )
    figure.update_xaxes(title=f"{MEASURES[goal]}, with 95% intervals", tickformat=_FORMATS[goal])
    return styled(
        figure.update_yaxes(autorange="reversed", type="category"), 120 + 32 * len(standings)
    )


def cross_play(goal: Goal, names: Sequence[str], rates: Sequence[Sequence[float]]) -> Figure:
    """The row's result against the column."""
    labels = [*map(_text, names)]
    figure = Figure().add_heatmap(
        x=labels,
        y=labels,
        z=rates,
        zmid=0.5 if goal == "win" else None,
        colorscale="RdBu",
        showscale=False,
        texttemplate=f"%{{z:{_FORMATS[goal]}}}",
        hovertemplate=f"%{{y}} against %{{x}}: %{{z:{_FORMATS[goal]}}}<extra></extra>",
        hoverongaps=False,
    )
    figure.update_xaxes(side="top", showgrid=False).update_yaxes(
        autorange="reversed", showgrid=False
    )
    return styled(figure, 140 + 36 * len(names))


def scores(names: Sequence[str], final_scores: Floats) -> Figure:
    """Histograms over shared bins. The last bin takes the rare huge scores too."""
    low, high = final_scores.min(), np.quantile(final_scores, 0.98, method="higher")
    width = (high - low) / _BINS or 1
    if (final_scores % 1 == 0).all():  # Bins must then hold equally many whole numbers.
        low, width = low - 0.5, np.ceil(width)
    # An empty bin at each end closes the outline.
    edges = low + width * np.arange(-1, (high - low) // width + 3)
    middles, figure = edges[:-1] + width / 2, Figure()
    for place, name in enumerate(names):
        counts, _ = np.histogram(final_scores[:, place].clip(max=high), edges)
        shares, style = counts / len(final_scores), _place(place, name)
        figure.add_scatter(x=middles, y=shares, mode="lines", line_shape="hvh", **style)
    figure.update_traces(fill="tozeroy", selector=0)
    figure.update_xaxes(title="final score").update_yaxes(title="games", tickformat=".0%")
    return styled(figure, 380)


def rounds(names: Sequence[str], points: Floats) -> Figure:
    """`points` is (games, rounds, places)."""
    figure = make_subplots(cols=2, subplot_titles=("How often it scores", "Median points if so"))
    x = np.arange(points.shape[1]) + 1
    for place, name in enumerate(names):
        own, style = points[:, :, place], _place(place, name)
        medians = [np.median(one[one > 0]) if (one > 0).any() else None for one in own.T]
        figure.add_scatter(x=x, y=(own > 0).mean(axis=0), row=1, col=1, **style)
        figure.add_scatter(x=x, y=medians, showlegend=False, row=1, col=2, **style)
    figure.update_xaxes(title="round", dtick=1 if x[-1] <= 10 else None)
    figure.update_yaxes(rangemode="tozero").update_yaxes(tickformat=".0%", col=1)
    return styled(figure, 380)


def coefficients(model: Model) -> Figure:
    """A heatmap of the weights. A large model shows the rows and columns with the largest."""
    layout = model.layout
    if len(layout.terms) == 1:  # A table of values, with an option in each column.
        rows, columns, weights = [*layout.regions], layout.columns, model.weights[:, :, 0]
    else:
        parts = [names for names in (layout.regions, layout.columns) if len(names) > 1]
        rows = [": ".join(names) for names in product(*parts or [layout.columns])]
        columns, weights = layout.terms, model.weights.reshape(len(rows), -1)
    down, across = _largest(weights, axis=1), _largest(weights, axis=0)
    weights = weights[np.ix_(down, across)]
    # A few huge weights would wash out the colour of all the others.
    reach = np.quantile(np.abs(weights), 0.98) or 1
    figure = Figure().add_heatmap(
        x=[_text(columns[column]) for column in across],
        y=[_text(rows[row]) for row in down],
        z=weights,
        zmin=-reach,
        zmax=reach,
        colorscale="RdBu",
        showscale=False,
        texttemplate="%{z:.2f}" if len(across) <= 12 else "%{z:.1f}" if len(across) <= 26 else "",
        hovertemplate="%{y}<br>%{x}: %{z}<extra></extra>",
        xgap=1,
        ygap=1,
    )
    figure.update_xaxes(side="top", type="category", dtick=1, showgrid=False)
    figure.update_yaxes(autorange="reversed", type="category", dtick=1, showgrid=False)
    return styled(figure, 140 + 22 * len(down)).update_layout(font_size=11)


def _largest(weights: Floats, axis: int) -> list[int]:
    sizes = np.abs(weights).max(axis=axis)
    count = np.clip(np.count_nonzero(sizes), 1, MOST_WEIGHTS)
    return sorted(np.argsort(-sizes, kind="stable")[:count])


def _place(place: int, name: str) -> dict[str, Any]:
    """The same look for a place of the lineup in every figure. The bot under study stands out."""
    color = _COLORS[1 + (place - 1) % (len(_COLORS) - 1)] if place else BLUE
    width = 1.5 if place else 3
    return {"name": _text(name), "legendgroup": place, "line": {"color": color, "width": width}}


def _text(name: str) -> str:
    return _escape(name, quote=False)


def styled(figure: Figure, height: int) -> Figure:
    return figure.update_annotations(font_size=14).update_layout(
        template="plotly_white",
        height=height,
        margin={"l": 10, "r": 10, "t": 40, "b": 10},
        font_family="system-ui, sans-serif",
        legend={"orientation": "h", "y": -0.2},
    )
