"""Which options matter? How often each is offered and taken, and what it is worth."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from botsys.engine.rules import Goal
from botsys.evaluation.playtest.answer import MOST_NAMED, Answer, Finding, Series, some_of
from botsys.evaluation.playtest.budget import Budget
from botsys.evaluation.playtest.claims import Measured, gap_in_words, negated
from botsys.evaluation.playtest.experiments import experiment
from botsys.evaluation.playtest.offers import Counts, Option
from botsys.evaluation.playtest.self_play import SelfPlay
from botsys.evaluation.playtest.worth import FINDINGS, MOST_TESTED, Worth, orders_for, worths
from botsys.evaluation.table import Table
from botsys.evaluation.wording import MEASURES, counted, figure, listed, with_interval
from botsys.support.arrays import concatenated

MOST_LISTED = 300


def options(table: SelfPlay, counts: Counts, tested: Sequence[Option], budget: Budget) -> Answer:
    """Test each option in `tested`, on fresh deals, since `counts` was used to choose them."""
    if not tested:
        budget.progress(1)
        return Answer({"options": [], "distinct_options": 0, "experiment_games": 0})
    goal, orders = table.goal, orders_for(counts, tested)
    job = partial(experiment, table.afresh("experiments"), orders)
    found = concatenated(budget.spend(job, table.game.batch_size))
    judged = worths(goal, counts, orders, found)
    unlisted = {each.option for each in judged[MOST_LISTED:]}.difference(tested)
    shown = [each for each in judged if each.option not in unlisted]
    fields = {"distinct_options": len(judged), "experiment_games": len(found.deals)}
    answer = Answer({"options": [*map(_fields, shown)], **fields})
    answer.findings = _findings(goal, judged)
    answer.summary = [_summary(goal, judged, len(found.deals))]
    answer.details = [_table(goal, shown), *_method(goal, len(found.deals))]
    if len(tested) < len(judged):
        answer.details.append(
            f"Of {len(judged):,} options, the {len(tested)} that the bot favours or shuns most "
            f"were tested, and {len(shown):,} are listed."
        )
    if len(tested) < min(len(judged), MOST_TESTED):
        answer.summary.append(
            f"There was time to test {len(tested)} of {len(judged):,} options; --games tests more."
        )
    for column, (option, take) in enumerate(orders):
        if take == "never":
            took, losses = found.takes[:, column].astype(float), found.losses[:, column]
            answer.series[f"the share of games in which a side takes “{option}”"] = Series(
                found.deals, took
            )
            answer.series[f"the loss without “{option}”"] = Series(found.deals, losses, goal)
    return answer


def _findings(goal: Goal, judged: Sequence[Worth]) -> list[Finding]:
    """A finding for each verdict in FINDINGS that occurs, with its clearest case's figures."""
    findings = []
    for verdict in FINDINGS:
        if alike := [each for each in judged if each.verdict == verdict]:
            others = [f"“{each.option}”" for each in alike[1:]]
            more = f" The same goes for {some_of(others)}." if others else ""
            findings.append(Finding(verdict, _in_words(goal, alike[0]) + more))
    return findings


def _in_words(goal: Goal, worth: Worth) -> str:
    name, without, forced = f"“{worth.option}”", worth.without, worth.forced
    takes = f"the bot takes it at {with_interval('win', worth.take_rate.strict)} of its offers"
    if without and worth.verdict == "always right":
        loss = gap_in_words(goal, without.strict)
        return f"{name} is always right: {takes}, and loses {loss} if it may not."
    if forced and worth.verdict == "never right":
        loss = gap_in_words(goal, forced.strict)
        return f"{name} is never right: {takes}, and loses {loss} if it must take it once."
    for loss_if, how in (without, "may not"), (forced, "must"):
        if worth.verdict == "misjudged" and loss_if and loss_if.side_of(0) < 0:
            gain = gap_in_words(goal, negated(loss_if.strict))
            return f"The bot misjudges {name}: it gains {gain} if it {how} take it."
    return f"{name} goes unused: {takes}."


def _summary(goal: Goal, judged: Sequence[Worth], deals: int) -> str:
    losses = [(each.without, each.option) for each in judged if each.without]
    dearest = sorted((pair for pair in losses if pair[0].side_of(0) > 0), reverse=True)
    named = [f"{gap_in_words(goal, loss.strict)} without “{name}”" for loss, name in dearest]
    if not named:
        return f"Over {counted(deals, 'deal')}, no ban had a clear cost; --games plays more."
    return f"Of its {MEASURES[goal]}, the bot loses {listed(named[:MOST_NAMED])}."


def _fields(worth: Worth) -> dict[str, Any]:
    fields: dict[str, Any] = {"decision": worth.option.decision, "option": worth.option.name}
    fields |= {"verdict": worth.verdict, "offered": worth.offered, "taken": worth.taken}
    fields |= worth.take_rate.fields("take_rate")
    for key, loss in ("loss_without", worth.without), ("loss_if_forced", worth.forced):
        fields |= loss.fields(key) if loss else dict.fromkeys([key, f"{key}_ci95"])
    return fields


def _table(goal: Goal, shown: Sequence[Worth]) -> Table:
    def cell(loss: Measured | None) -> str:
        return gap_in_words(goal, loss.usual) if loss else "·"

    rows = [
        (
            str(each.option),
            each.verdict,
            cell(each.without),
            cell(each.forced),
            figure("win", each.take_rate.mean),
            f"{each.offered:,}",
        )
        for each in shown
    ]
    headers = "option", "verdict", "loss without it", "loss if forced", "taken", "offers"
    return Table("What each option is worth", headers, rows)


def _method(goal: Goal, deals: int) -> list[str]:
    return [
        f"A loss is in {MEASURES[goal]}, from an experiment on {counted(deals, 'deal')}. Each was "
        "played again on the same luck, while one side might never take the option and its rivals "
        "chose freely. An option that the bot hardly ever takes was also forced on it at the first "
        "offer, and one that it nearly always takes, at every offer.",
        "The bot was not trained to do without the option, so a player who planned for that may "
        "lose less. To learn what changing a card does to the game, use --compare.",
    ]
