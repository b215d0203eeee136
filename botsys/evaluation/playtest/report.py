"""A playtest and its variants, put together: as JSON, as a summary, and as a page."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from html import escape
from pathlib import Path
from typing import Any

from botsys.evaluation.playtest.answer import Finding
from botsys.evaluation.playtest.changes import changes
from botsys.evaluation.playtest.claims import RISK
from botsys.evaluation.playtest.skill import WEAK_BOT
from botsys.evaluation.playtest.study import Playtest
from botsys.evaluation.table import Table
from botsys.evaluation.wording import setup_in_words

MOST_ROWS = 12
"""The most rows of a table that the terminal's summary shows."""
_CHARTS = {
    "Fairness": ["seats"],
    "Options": ["options"],
    "Length": ["decisions", "options_a_decision"],
}
_NO_FINDINGS = "These games show nothing amiss."
_INTERVALS = (
    "Tables give 95% intervals. Findings and verdicts rest on wider ones, which these sentences "
    f"quote: however many seats or options a question covers, the chance is about 1 in "
    f"{1 / RISK:.0f} that any of its intervals misses."
)
_VARIANTS = (
    "Both sets of rules were played on the same luck, each by a bot that was trained for it. The "
    "intervals allow for the luck of the games, but not for that of training: check a narrow "
    "result with another --seed."
)


class Report:
    def __init__(self, usual: Playtest, variants: Mapping[str, Playtest]) -> None:
        self.usual, self.variants = usual, variants
        self.changes = {
            name: changes(name, usual.series, variant.series, len(variants))
            for name, variant in variants.items()
        }
        self.findings, self.summary = usual.findings, usual.summary
        known = {each.kind for each in usual.findings} - {WEAK_BOT}
        for name, variant in variants.items():
            new = [
                Finding(kind, f"With {name}: {text}")
                for kind, text in variant.findings
                if kind not in known
            ]
            # A weak bot casts doubt on the changes, so it is told before them.
            found = [*self.changes[name].findings, *new]
            self.findings += sorted(found, key=lambda each: each.kind != WEAK_BOT)
            self.summary += self.changes[name].summary
            if not variant.findings:
                self.summary.append(f"With {name}: {_NO_FINDINGS}")
        self.title = setup_in_words(usual.table.game, usual.table.setup)

    @cached_property
    def fields(self) -> dict[str, Any]:
        variants = [
            {"name": name, **_fields(variant), **self.changes[name].fields}
            for name, variant in self.variants.items()
        ]
        findings = [each._asdict() for each in self.findings]
        whole = {"findings": findings, "summary": self.summary, "variants": variants}
        return _fields(self.usual) | whole

    def brief(self) -> list[Table | str]:
        """The terminal's summary: findings, sentences, and the top of each first table."""
        found = [f"- {each.text}" for each in self.findings] or [_NO_FINDINGS]
        parts: list[Table | str] = [f"Playtest of {self.title}", *found, " ".join(self.summary)]
        for answer in *self.usual.answers.values(), *self.changes.values():
            for table in [each for each in answer.details if isinstance(each, Table)][:1]:
                cut = f" (the first {MOST_ROWS})" if len(table.rows) > MOST_ROWS else ""
                parts.append(Table(table.title + cut, table.headers, table.rows[:MOST_ROWS]))
        return [*parts, f"{self.usual.about} {_INTERVALS}"]

    def write(self, path: Path, seed: int) -> None:
        # Plotly is slow to load.
        from botsys.evaluation.playtest.charts import charts_of
        from botsys.evaluation.report.layout import chart, write_page

        charts = charts_of(self.fields)
        opening = _sentences([each.text for each in self.findings], self.summary)
        sections = {
            "Findings": [opening, *_html([self.usual.about, _INTERVALS])],
            "Changes": [*self._changes()],
        }
        for name, answer in self.usual.answers.items():
            drawn = [
                chart(charts[key], fits=True) for key in _CHARTS.get(name, ()) if key in charts
            ]
            sections[name] = [*drawn, *_html(answer.details)]
        models = f", models {self.usual.models.name}" if self.usual.models else ""
        about = f"{self.title}, seed {seed}{models}"
        write_page(path, f"Playtest of {self.usual.table.game.name}", about, sections)

    def _changes(self) -> Iterator[str]:
        yield from _html([_VARIANTS] if self.variants else [])
        for name, variant in self.variants.items():
            yield from _html(self.changes[name].details)
            yield f"<h3>What a playtest finds with {escape(name)}</h3>"
            yield _sentences([each.text for each in variant.findings], variant.summary)
            options = "".join(_html(variant.answers["Options"].details))
            yield f"<details><summary>Its options</summary>{options}</details>"


def _fields(playtest: Playtest) -> dict[str, Any]:
    findings = [each._asdict() for each in playtest.findings]
    told = {"findings": findings, "summary": playtest.summary, "about": playtest.about}
    table, models = playtest.table, playtest.models and str(playtest.models)
    return {
        "goal": table.goal,
        "rules": table.setup.rules,
        "models": models,
        **told,
        **playtest.fields,
    }


def _sentences(findings: list[str], summary: list[str]) -> str:
    strong = [f"<li><b>{escape(text)}</b></li>" for text in findings or [_NO_FINDINGS]]
    plain = [f"<li>{escape(text)}</li>" for text in summary]
    return f"<ul>{''.join(strong + plain)}</ul>"


def _html(parts: Iterable[Table | str]) -> Iterator[str]:
    from botsys.evaluation.report.layout import note, table

    for part in parts:
        if isinstance(part, str):
            yield note(part)
            continue
        yield f"<h3>{escape(part.title)}</h3>"
        yield table(part.headers, [(name, map(_cell, cells)) for name, *cells in part.rows])


def _cell(text: str) -> str:
    """A table cell, with any interval in brackets set in small type so that it may wrap."""
    figure, bracket, interval = escape(text).partition(" (")
    return f"<td>{figure} <small>{interval[:-1]}</small></td>" if bracket else f"<td>{figure}</td>"
