"""The fields that describe a match and its result in the JSON that functions return."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from botsys.engine.game import Game
from botsys.engine.rules import Goal, Setup, teams_of
from botsys.evaluation.estimates import Estimate
from botsys.evaluation.outcome import Outcome


def match_fields(game: Game, setup: Setup, seed: int) -> dict[str, Any]:
    """What it takes to play a match again, for JSON."""
    teams = teams_of(game)
    about = {"goal": game.plays_for, "teams": teams.at(setup.players) if teams.members else None}
    return {"game": game.name, **about, **asdict(setup), "seed": seed}


def places(names: Sequence[str], outcome: Outcome) -> list[dict[str, Any]]:
    """How each bot of a match's lineup did, for JSON."""
    return [
        {
            "bot": name,
            "win_rate": float(outcome.win_rates[place]),
            "win_rate_ci95": outcome.interval(place),
            "tie_rate": float(outcome.tie_rates[place]),
            "loss_rate": float(outcome.loss_rates[place]),
            "median_score": outcome.median_score(place),
            "mean_score": float(outcome.mean_scores[place]),
            "mean_score_ci95": outcome.mean_score(place).interval,
        }
        for place, name in enumerate(names)
    ]


def result_in(fields: Mapping[str, Any], goal: Goal) -> Estimate:
    """The win share or the mean score, whichever is the goal, from one bot's JSON."""
    key = "win_rate" if goal == "win" else "mean_score"
    return Estimate(fields[key], *fields[f"{key}_ci95"])
