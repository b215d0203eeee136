"""Start or resume a training run, or fit one set from logs."""

import logging
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from botsys.bots.roster import Roster
from botsys.engine.game import playable
from botsys.evaluation.metrics import Metrics
from botsys.learning.options import Method
from botsys.support.errors import BotsysError
from botsys.support.workers import Workers, in_process
from botsys.training.archive import Archive, RunArchive
from botsys.training.checkpoint import Checkpoint
from botsys.training.folders import RunFolders
from botsys.training.learners import learner_class, settle
from botsys.training.learners.outcomes import Outcomes
from botsys.training.learners.sparring import SparringLearner
from botsys.training.logs import log_files
from botsys.training.loop import run_generations

logger = logging.getLogger(__name__)


def train(
    folders: RunFolders,
    asked: Mapping[str, Any],
    *,
    resume: bool = False,
    overwrite: bool = False,
    bots_file: Path | None = None,
    workers: Workers = in_process,
    report: Callable[[Metrics, int], None] = lambda metrics, last: None,
) -> Checkpoint:
    """Run the generation loop. `report` hears of each generation, and which will be the last."""
    game, started = playable(folders.game), time.monotonic()
    if folders.model_set not in game.pools:
        known = ", ".join(game.pools)
        raise BotsysError(f"{game.name} has no set {folders.model_set!r} to train; it has {known}")
    # Rivals come from this run's folder if another set was trained there, else from the shipped.
    beside = folders.model_set != "bot" and folders.registry.published(game.slug, "bot")
    roster = Roster(game, folders.registry if beside else None, bots_file)

    def prepare() -> tuple[SparringLearner, bool]:
        """The learner, and whether it goes on with an earlier run."""
        if earlier := resume and (Checkpoint.of(folders) or Checkpoint.of_table(folders)):
            saved = _resumed(folders, earlier, asked)
        else:
            saved = Checkpoint(settings=settle(game, asked).model_dump(mode="json"))
        return learner_class(game, saved.settings)(folders, saved, roster, workers), bool(earlier)

    prepare()  # Bad settings fail here, before any folder is touched.
    with folders.locked():
        learner, is_resumed = prepare()
        if not is_resumed:
            folders.clear(overwrite)
            learner.saved.write(folders.checkpoint)
        archive = RunArchive(folders, learner)
        archive.recover()
        if generations := learner.generations():
            learner.recall()
        for metrics in run_generations(learner, archive):
            report(metrics, generations[-1])
            is_sized_by_hand = asked.keys() & {"generations", "games"}
            if not is_sized_by_hand and learner.is_out_of_time(time.monotonic() - started):
                logger.warning(
                    "Stopped after generation %d, since this game or machine is slow and a "
                    "default run keeps to three minutes. Add --resume to go on.",
                    metrics.generation,
                )
                break
        return learner.saved


def retrain(folders: RunFolders, method: Method | None = None) -> str:
    """Fit, save and publish a set from the logs, and return its version."""
    if not log_files(folders.logs, folders.game.slug):
        raise BotsysError(
            f"{folders.logs} holds no logs called {folders.game.slug}-*.jsonl; "
            "name their folder with --data"
        )
    with folders.locked():
        learner = Outcomes(folders, method)
        (metrics,) = run_generations(learner, Archive(folders, learner.trainers))
    return metrics.version


def _resumed(folders: RunFolders, saved: Checkpoint, asked: Mapping[str, Any]) -> Checkpoint:
    """A resumed run may change only the setting that gives its length."""
    game = playable(folders.game)
    before = settle(game, saved.settings)
    if asked.get("learner", before.learner) != before.learner:
        raise BotsysError(f"the run in {folders.logs} is another learner's: {before.learner}")
    now = settle(game, before.model_dump() | dict(asked), type(before))
    for name, value in now:
        if name != now.length and value != getattr(before, name):
            raise BotsysError(
                f"the run in {folders.logs} has {name} = {getattr(before, name)!r}, "
                f"not {value!r}; only --{now.length} can change when it is resumed"
            )
    return saved.model_copy(update={"settings": now.model_dump(mode="json")})
