"""A run's metrics file: one JSON line for each snapshot, kept beside the snapshots."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

from pydantic import BaseModel
from typing_extensions import TypedDict

from botsys.evaluation.estimates import Estimate, share_of
from botsys.steps.log import StepLog
from botsys.support.files import write_atomically

METRICS_FILE = "metrics.jsonl"


class Scored(TypedDict):
    mean: float
    reach: float
    """Half the width of the mean's 95% interval."""
    rival: float
    """The yardstick's own mean."""


class Metrics(BaseModel):
    format: Literal[1] = 1
    generation: int
    version: str
    games: int
    """Training games so far, without playouts and judging."""
    steps: int
    """Steps logged, or table updates made, so far."""
    seconds: float
    """Training time so far."""
    stalled: int = 0
    """Training games so far that were cut off, and scored as they stood."""
    win_rates: dict[str, float]
    """Against each of the game's baselines, over `judge_games` fresh games."""
    scores: dict[str, Scored] | None = None
    """The scores in the same matches, if the game's goal is "score"."""
    judge_games: int
    judge_players: int | None = None
    """The number of players in the judging games."""
    mean_score: float
    median_score: float
    """The mean and the median are from the match against the last baseline."""
    model_bytes: int
    states_learned: int | None = None
    value_loss: float | None = None
    """The mean squared gap between a position's value and its λ-return."""
    explained_variance: float | None = None
    """The share of those returns' variance that the values explain."""
    policy_loss: float | None = None
    entropy: float | None = None
    approx_kl: float | None = None
    """PPO's clipped loss, the policy's entropy, and how far an update moved it, in nats."""
    look_ahead_effect: float | None = None
    """The share of moves that looking ahead changes."""
    against_published: float | None = None
    published: bool
    """False if the snapshot clearly lost to the published set, and was held back."""

    @property
    def results(self) -> dict[str, Estimate]:
        return results_of(self.win_rates, self.scores, self.judge_games)


def results_of(
    win_rates: Mapping[str, float], scores: Mapping[str, Scored] | None, games: int
) -> dict[str, Estimate]:
    """The result against each yardstick: the mean score if there are `scores`, else win share."""
    if scores:
        return {name: Estimate.around(own["mean"], own["reach"]) for name, own in scores.items()}
    return {name: share_of(rate, games) for name, rate in win_rates.items()}


def write_metrics(folder: Path, history: Sequence[Metrics]) -> None:
    lines = "".join(f"{metrics.model_dump_json(exclude_none=True)}\n" for metrics in history)
    write_atomically(folder / METRICS_FILE, lines.encode())


def read_metrics(folder: Path) -> list[Metrics]:
    return list(StepLog(folder / METRICS_FILE).read(Metrics.model_validate))
