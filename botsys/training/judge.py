"""Judge a fitted set on dice that training never sees."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from botsys.engine.bot import Bot
from botsys.engine.game import Game
from botsys.engine.rules import Setup
from botsys.evaluation.match import play_match
from botsys.evaluation.metrics import Metrics, Scored, results_of
from botsys.evaluation.outcome import Outcome
from botsys.evaluation.seating import against
from botsys.support.workers import Workers, in_process


@dataclass(frozen=True)
class Judgement:
    """A candidate's results, and whether to publish it. The fields are copied into `Metrics`."""

    win_rates: dict[str, float]
    judge_games: int
    mean_score: float
    median_score: float
    against_published: float | None
    published: bool
    judge_players: int | None = None
    states_learned: int | None = None
    scores: dict[str, Scored] | None = None
    diagnostics: Mapping[str, float] = field(default_factory=dict)
    """Statistics of the learning, such as `value_loss`. Each key is a field of `Metrics`."""


UNJUDGED = Judgement({}, 0, 0, 0, None, published=True)


def against_record(judgement: Judgement, published: Metrics | None) -> Judgement:
    """Hold the candidate back if the set in service did clearly better against a yardstick."""
    results = results_of(judgement.win_rates, judgement.scores, judgement.judge_games)
    record = published.results if published else {}
    is_worse = any(results[name].high < record[name].low for name in results.keys() & record.keys())
    return replace(judgement, published=False) if is_worse else judgement


def judge(
    game: Game,
    setup: Setup,
    candidate: Bot,
    incumbent: Bot | None,
    baselines: Mapping[str, Bot],
    games: int,
    seed: object,
    workers: Workers = in_process,
) -> Judgement:
    """Hold the candidate back only if it loses to the incumbent beyond the confidence interval.

    Baselines are for the record. They cannot judge: perfect play beats some of them less often
    than weaker policies do.
    """
    rivals = [*baselines.values(), *filter(None, [incumbent])]
    lineups = [against(game, setup, candidate, rival) for rival in rivals]
    if len(lineups) == 1:
        outcomes = [play_match(game, setup, lineups[0], games, seed, workers)]
    else:
        outcomes = [*workers(play_match, ((game, setup, each, games, seed) for each in lineups))]
    duel = outcomes.pop() if incumbent else None
    named = dict(zip(baselines, outcomes, strict=True))
    return Judgement(
        win_rates={name: round(float(each.win_rates[0]), 4) for name, each in named.items()},
        scores={name: _scored(each) for name, each in named.items()}
        if game.plays_for == "score"
        else None,
        judge_games=games,
        judge_players=setup.players,
        mean_score=round(float(outcomes[-1].mean_scores[0]), 2),
        median_score=float(np.median(outcomes[-1].scores[:, 0])),
        against_published=round(float(duel.win_rates[0]), 4) if duel else None,
        published=duel is None or duel.lead().high >= 0,
    )


def _scored(outcome: Outcome) -> Scored:
    mean, _, high = outcome.mean_score()
    return Scored(mean=mean, reach=high - mean, rival=float(outcome.mean_scores[1:].mean()))
