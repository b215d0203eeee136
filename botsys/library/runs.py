"""Train a bot."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any, Unpack

from botsys.bots.catalog import DEFAULT_GAME, load_game
from botsys.bots.definitions import plain_name
from botsys.engine.game import playable
from botsys.evaluation.metrics import Metrics
from botsys.evaluation.table import Table
from botsys.library.keywords import AnyGame, Count, Location, path_of, public
from botsys.library.lineup import warn_of_stalls
from botsys.library.progress import messages
from botsys.library.results import Result
from botsys.library.training_progress import results_in_words, training_progress
from botsys.support.errors import BotsysError
from botsys.support.workers import open_workers
from botsys.training import run
from botsys.training.checkpoint import under_rules
from botsys.training.ending.verdict import Verdict
from botsys.training.folders import RunFolders
from botsys.training.options import TrainingOptions, as_settings

MOST_ROWS = 12
"""The most generations in the result's table. A longer run shows evenly spaced ones."""


@public
def train(
    game: AnyGame = DEFAULT_GAME,
    *,
    bot: str = "bot",
    models: Location | None = None,
    data: Location | None = None,
    bots: Location | None = None,
    from_: Location | None = None,
    rival_models: Location | None = None,
    resume: bool = False,
    overwrite: bool = False,
    workers: Count | None = None,
    scheduler: str | None = None,
    **flags: Unpack[TrainingOptions],
) -> Result:
    """Train the set of models called `bot` into the folder `models`, and publish it there.

    `from_` is a folder of models, or a snapshot, to start from. Trained bots among the `opponents`
    play from the folder `rival_models`.
    """
    if resume and overwrite:
        raise BotsysError("give resume or overwrite, not both")
    folders = RunFolders.of(load_game(game), path_of(models), path_of(data), plain_name(bot))
    folders = under_rules(folders, flags.get("rule"), is_continued=resume)
    asked = as_settings(flags)
    # Use the rules as the game parsed them, such as 2 for "2".
    if "rules" in asked and folders.game.constructor_rules:
        asked["rules"] = playable(folders.game).setup().rules
    if scheduler and (learner := asked.get("learner", "self-play")) != "self-play":
        raise BotsysError(f"--scheduler does not apply to --learner {learner}")
    with open_workers(workers, scheduler) as pool, training_progress() as report:
        saved = run.train(
            folders,
            asked,
            resume=resume,
            overwrite=overwrite,
            teacher=path_of(from_),
            bots_file=path_of(bots),
            rival_models=path_of(rival_models),
            workers=pool,
            report=report,
            say=messages.print,
        )
    assert saved.conclusion
    warn_of_stalls(saved.history[-1].stalled, saved.history[-1].games)
    messages.print(saved.conclusion.text)
    return _result(folders, saved.history, saved.conclusion)


def _result(folders: RunFolders, history: Sequence[Metrics], conclusion: Verdict) -> Result:
    game = folders.game
    version = folders.registry.published(game.slug, folders.model_set)
    fields = {
        "game": game.name,
        "bot": folders.model_set,
        "models": str(folders.models),
        "data": str(folders.data),
        "version": version,
        "win_rates": next((each.win_rates for each in history if each.version == version), {}),
        "verdict": conclusion.model_dump(exclude={"version"}),
        "history": [metrics.model_dump(exclude={"format"}) for metrics in history],
    }
    rivals = history[-1].win_rates
    rows = [
        (
            str(metrics.generation),
            *(results_in_words(metrics).get(name, "·") for name in rivals),
            f"{metrics.games:,}",
            f"{metrics.seconds:,.1f}",
        )
        for metrics in reversed(history[:: -math.ceil(len(history) / MOST_ROWS)])
    ]
    headers = "generation", *(f"vs ~{name}" for name in rivals), "games", "seconds"
    table = Table(f"{game.name}: published {version} in {folders.models}", headers, rows)
    return Result(fields, [table, conclusion.text], partial(_plots, history))


def _plots(history: Sequence[Metrics]) -> dict[str, Any]:
    from botsys.evaluation.report import charts

    return {"training": charts.training(history)}
