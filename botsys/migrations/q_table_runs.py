"""Rebuild a checkpoint for a Q-table's run of format 1, which kept only snapshots and metrics."""

from botsys.bots.catalog import trainers_of
from botsys.evaluation.metrics import read_metrics
from botsys.models.file import ModelFile
from botsys.training.checkpoint import Checkpoint
from botsys.training.folders import RunFolders


def checkpoint_from_snapshots(folders: RunFolders) -> Checkpoint | None:
    history = read_metrics(folders.snapshots)
    if not history or history[-1].states_learned is None:
        return None
    models = folders.registry.load(*folders.place, history[-1].version).models
    record = dict(next(iter(models.values())).training)
    record.pop("generation", None)
    return Checkpoint(
        settings=record,
        history=history,
        log_sizes={t.name: t.log(folders.logs).size() for t in trainers_of(folders.game)},
        learner={name: ModelFile.of(model) for name, model in models.items()},
    )
