"""How long is the game, and is it decided early?"""

from collections import Counter

import numpy as np

from botsys.evaluation.playtest.answer import Answer, Finding, Series
from botsys.evaluation.playtest.claims import measured_share
from botsys.evaluation.playtest.self_play import Endings, SelfPlay
from botsys.evaluation.playtest.watching import NOBODY, QUARTERS, Watched
from botsys.evaluation.table import Table
from botsys.evaluation.wording import counted, stalls_in_words, with_interval

DECIDED = 0.9
"""A game is decided early if most games have a leader by halfway, who wins this often."""
_MOMENTS = "after a quarter", "at halfway", "after three quarters"
_QUANTILES = {"least": 0, "5%": 0.05, "median": 0.5, "95%": 0.95, "most": 1}


def length(watched: Watched, endings: Endings) -> Answer:
    """`endings` are of all the games at this table, watched or not."""
    decisions, forced, deals = watched.decisions, watched.forced, watched.endings.deals
    widths = np.array([*watched.widths.elements()] or [0])
    fields = {
        "watched_games": len(deals),
        "mean_decisions": float(decisions.mean()),
        "mean_forced_moves": float(forced.mean()),
        "mean_options": float(widths.mean()),
        "decisions_histogram": sorted(Counter(decisions.tolist()).items()),
        "options_histogram": sorted(watched.widths.items()),
    }
    samples = {"decisions in a game": decisions, "forced moves in a game": forced}
    rows = []
    for name, sample in (samples | {"options in a decision": widths}).items():
        marks = np.quantile(sample, [*_QUANTILES.values()], method="nearest")
        rows.append((name, f"{sample.mean():,.1f}", *(f"{mark:,}" for mark in marks)))
    answer = Answer(fields)
    answer.series = {
        f"the number of {name}": Series(deals, each.astype(float), "score")
        for name, each in samples.items()
    }
    answer.details = [
        Table(f"Length, over {counted(len(deals), 'game')}", ("", "mean", *_QUANTILES), rows),
        "Decisions and forced moves are those of all seats. A move is forced if it has one legal "
        "option, or one that the game calls never worse.",
    ]
    also = f", and {forced.mean():,.1f} forced moves" if forced.any() else ""
    answer.summary = [
        f"An average game has {decisions.mean():,.1f} decisions among {widths.mean():,.1f} "
        f"options{also}."
    ]
    if stalled := int(endings.stalled.sum()):
        answer.findings.append(Finding("stalls", stalls_in_words(stalled, len(endings.deals))))
    return answer


def leads(table: SelfPlay, watched: Watched) -> Answer:
    answer, (deals, shares, *_) = Answer({"leaders": []}), watched.endings
    rows = []
    for quarter, moment, leaders in zip(QUARTERS, _MOMENTS, watched.leaders.T, strict=True):
        if not len(led := np.flatnonzero(leaders != NOBODY)):
            continue
        won, often = shares[led, leaders[led]], len(led) / len(deals)
        share = measured_share(float(won.mean()), len(led), len(QUARTERS))
        fields = {"quarter": quarter, "games": len(led), **share.fields("win_rate")}
        answer.fields["leaders"].append(fields)
        answer.series[f"the win share of the leader {moment}"] = Series(deals[led], won)
        rows.append((moment, with_interval("win", share.usual), f"{often:.1%}"))
        wins = f"leader {moment} goes on to win {with_interval('win', share.strict)}"
        if quarter <= 2 and often > 0.5 and share.strict.low > DECIDED and not answer.findings:
            answer.findings.append(Finding("decided early", f"It is decided early: the {wins}."))
        elif quarter == 2 and not answer.findings:
            answer.summary.append(f"The {wins}.")
    if rows:
        headers = "moment", "the leader's win share (95% interval)", "games with one leader"
        note = "The leader has the top score at that moment, by the game's own scoring."
        answer.details = [Table("How often the leader wins", headers, rows), note]
    elif len(table.teams) > 1:
        answer.details = ["No game had a leader before its last quarter: all scores were level."]
    return answer
