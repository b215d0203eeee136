"""A run's metrics file: one JSON line for each snapshot, kept beside the snapshots."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from botsys.steps.log import StepLog
from botsys.support.files import write_atomically

METRICS_FILE = "metrics.jsonl"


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
    win_rates: dict[str, float]
    """Against each of the game's baselines, over `judge_games` fresh games."""
    judge_games: int
    mean_score: float
    median_score: float
    """Both against the last baseline."""
    model_bytes: int
    states_learned: int | None = None
    against_published: float | None = None
    published: bool
    """The verdict: False if it clearly lost to the published set, and was held back."""


def write_metrics(folder: Path, history: Sequence[Metrics]) -> None:
    lines = "".join(f"{metrics.model_dump_json(exclude_none=True)}\n" for metrics in history)
    write_atomically(folder / METRICS_FILE, lines.encode())


def read_metrics(folder: Path) -> list[Metrics]:
    return list(StepLog(folder / METRICS_FILE).read(Metrics.model_validate))
