"""The report on how a bot plays. A section that does not apply is left out."""

from collections.abc import Iterator
from html import escape
from pathlib import Path

from botsys.bots.trained import TrainedBot
from botsys.evaluation.outcome import Outcome
from botsys.evaluation.report import charts
from botsys.evaluation.report.layout import chart, note, table, write_page
from botsys.evaluation.report.study import Study
from botsys.evaluation.wording import MEASURES, figure, setup_in_words


def write_report(path: Path, study: Study) -> None:
    parts = {
        "Result": _result,
        "By opponent": _by_opponent,
        "Disagreements": _disagreements,
        "Heatmaps": _heatmaps,
        "Round by round": _rounds,
        "Scores": _scores,
        "Training": _training,
        "Coefficients": _coefficients,
    }
    about = f"{setup_in_words(study.roster.game, study.setup)}, seed {study.seed}"
    if isinstance(study.bot, TrainedBot):
        about += f", models {study.bot.models.version}"
    sections = {title: part(study) for title, part in parts.items()}
    write_page(path, f"How {study.name} plays", about, sections)


def _result(study: Study) -> Iterator[str]:
    outcome = study.outcome
    places = range(len(study.lineup))
    columns = {"median score": [f"{outcome.median_score(place):,.15g}" for place in places]}
    about = f"{outcome.games:,} games with rotating seats. The small figures are 95% intervals."
    if outcome.goal == "win":
        about += f" A tie splits the win, and an even share is {outcome.even_share:.1%}."
        columns["tied"] = [f"{rate:.1%}" for rate in outcome.tie_rates]
        columns["lost"] = [f"{rate:.1%}" for rate in outcome.loss_rates]
        columns["mean score"] = [f"{score:,.2f}" for score in outcome.mean_scores]
    rows = {
        name: [_result_cell(outcome, place), *(f"<td>{c[place]}</td>" for c in columns.values())]
        for place, name in enumerate(study.lineup)
    }
    yield note(about)
    yield table(["", MEASURES[outcome.goal], *columns], rows.items())


def _by_opponent(study: Study) -> Iterator[str]:
    results = study.by_opponent()
    yield note(
        f"The row's {MEASURES[study.outcome.goal]} when the column takes every other team's seats, "
        f"over {study.games:,} games "
        f"on the same dice. The rule-based bots show what they would do in {study.name}'s place."
    )
    rows = {name: [*map(_result_cell, outcomes.values())] for name, outcomes in results.items()}
    yield table(["", *(f"against {name}" for name in results[study.name])], rows.items())


def _disagreements(study: Study) -> Iterator[str]:
    for name, found in study.disagreements().items():
        yield f"<h3>With {escape(name)}</h3>"
        yield note(
            f"{study.name}, without search, would have chosen otherwise at {found.differing:,} of "
            f"{name}'s {found.picks:,} picks. It is surest in these. Where it is wrong, it may not "
            "see what the rule bot goes by."
        )
        for each in found.widest:
            yield f"<pre>{escape(each.position)}</pre>"
            yield note(f"{study.name}: {each.own}. {name}: {each.theirs}.")


def _heatmaps(study: Study) -> Iterator[str]:
    policies = study.policies()
    for index, own in enumerate(next(iter(policies.values()))[1]):
        yield f"<h3>{escape(own.title)}</h3>"
        answered = f" {own.trainer} answers here for {study.name}." if own.trainer else ""
        yield note(
            f"The chance of choosing “{own.option}”, by {own.x.name} and {own.y.name}.{answered}"
        )
        rows = {
            player: {number: maps[index] for number, maps in by_round.items()}
            for player, by_round in policies.items()
        }
        yield chart(charts.policies(rows))


def _rounds(study: Study) -> Iterator[str]:
    if study.setup.rounds:
        yield note(f"What each bot takes from a round, in the first {study.games:,} games.")
        yield chart(charts.rounds([*study.lineup], study.points_by_round(study.setup.rounds)))


def _scores(study: Study) -> Iterator[str]:
    yield note("The last bar also holds the highest 2% of scores, however high they are.")
    yield chart(charts.scores([*study.lineup], study.outcome.scores))


def _training(study: Study) -> Iterator[str]:
    if history := study.history():
        last = history[-1]
        yield note(
            f"The run that these models came from: {last.games:,} games in {last.seconds:,.1f} "
            f"seconds. Each snapshot was judged on {last.judge_games:,} fresh games."
        )
        yield chart(charts.training(history))


def _coefficients(study: Study) -> Iterator[str]:
    for model in study.linear_models():
        columns = model.layout.columns
        option = f"“{columns[0]}”" if len(columns) == 1 else "an option"
        yield f"<h3>{escape(model.trainer)}</h3>"
        yield note(
            f"{model.weights.size:,} weights. Blue counts for {option} and red against. Rows and "
            f"columns of zeros are left out, and so are all but the {charts.MOST_WEIGHTS} largest."
        )
        yield chart(charts.coefficients(model))


def _result_cell(outcome: Outcome, place: int = 0) -> str:
    result = outcome.result(place)
    mean, low, high = (figure(outcome.goal, each, result) for each in result)
    look = f'"result share" style="--share: {mean}"' if outcome.goal == "win" else '"result"'
    return f"<td class={look}>{mean} <small>{low} to {high}</small></td>"
