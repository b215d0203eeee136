"""Judge a fitted set on dice that training never sees."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from botsys.engine.bot import Bot
from botsys.engine.game import Game
from botsys.engine.rules import Setup
from botsys.evaluation.match import lineup_of, play_match, wilson
from botsys.evaluation.metrics import Metrics
from botsys.support.workers import Workers, in_process


@dataclass(frozen=True)
class Verdict:
    """These are fields of `Metrics` too."""

    win_rates: dict[str, float]
    judge_games: int
    mean_score: float
    median_score: float
    against_published: float | None
    published: bool
    states_learned: int | None = None


UNJUDGED = Verdict({}, 0, 0, 0, None, published=True)


def against_record(verdict: Verdict, published: Metrics | None) -> Verdict:
    """Hold the candidate back if the set in service did clearly better against a yardstick."""
    for name, rate in published.win_rates.items() if published else ():
        if published and name in verdict.win_rates:
            at_most = wilson(verdict.win_rates[name], verdict.judge_games)[1]
            if at_most < wilson(rate, published.judge_games)[0]:
                return replace(verdict, published=False)
    return verdict


def judge(
    game: Game,
    setup: Setup,
    candidate: Bot,
    incumbent: Bot | None,
    baselines: Mapping[str, Bot],
    games: int,
    seed: object,
    workers: Workers = in_process,
) -> Verdict:
    """Hold the candidate back only if it loses to the incumbent beyond the interval.

    Baselines are for the record. They cannot judge: perfect play beats some of them less often
    than weaker policies do.
    """
    rivals = [*baselines.values(), *filter(None, [incumbent])]
    lineups = [lineup_of(candidate, [rival], setup.players) for rival in rivals]
    if len(lineups) == 1:
        outcomes = [play_match(game, setup, lineups[0], games, seed, workers)]
    else:
        outcomes = [*workers(play_match, ((game, setup, each, games, seed) for each in lineups))]
    duel = outcomes.pop() if incumbent else None
    return Verdict(
        win_rates={
            name: round(float(outcome.win_rates[0]), 4)
            for name, outcome in zip(baselines, outcomes, strict=True)
        },
        judge_games=games,
        mean_score=round(float(outcomes[-1].mean_scores[0]), 2),
        median_score=float(np.median(outcomes[-1].scores[:, 0])),
        against_published=round(float(duel.win_rates[0]), 4) if duel else None,
        published=duel is None or duel.interval()[1] >= 1 / setup.players,
    )
