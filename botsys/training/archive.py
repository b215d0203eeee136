"""Where the generation loop keeps what it makes: logs, snapshots and the checkpoint."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass

from botsys.bots.changes import check_game_unchanged
from botsys.engine.fingerprint import Fingerprint, fingerprint_of
from botsys.engine.game import Game
from botsys.evaluation.metrics import Metrics, read_metrics, write_metrics
from botsys.learning.trainer import Trainer
from botsys.models.file import contents_of
from botsys.models.manifest import Origin
from botsys.models.model import Model
from botsys.steps.names import record_names
from botsys.support.files import read_document, write_atomically
from botsys.training.folders import RunFolders
from botsys.training.judge import Judgement
from botsys.training.learners.sparring import SparringLearner
from botsys.training.played import Played

RECENT = 8
"""A run that goes by the clock keeps this many of its latest snapshots."""
SPACED = 32
"""Of its older snapshots it keeps at most this many, evenly spaced, and the published one."""


@dataclass
class Effort:
    games: int = 0
    steps: int = 0
    seconds: float = 0
    stalled: int = 0

    def add(self, played: Played) -> None:
        self.games += played.games
        self.steps += played.steps
        self.stalled += played.stalled


class Archive:
    """Keeps each snapshot, and puts it into service if the judge passed it."""

    origin: Origin = "retrain"

    def __init__(self, folders: RunFolders, trainers: Sequence[Trainer]) -> None:
        self.folders, self.registry = folders, folders.registry
        self._logs = {trainer.name: trainer.log(folders.logs) for trainer in trainers}
        self._unrecorded = {trainer.name: trainer.names for trainer in trainers}
        game = folders.game
        self._fingerprint = fingerprint_of(game) if isinstance(game, Game) else None
        if folders.checkpoint.exists() and folders.fingerprint.exists():
            then = read_document(folders.fingerprint, Fingerprint)
            check_game_unchanged(game, then, f"the run in {folders.logs}")
            now = self._fingerprint
            if self.origin == "retrain" and now and then.changed_rules(now):
                self._fingerprint = then  # The logs know only the earlier rules.

    def log(self, played: Played) -> None:
        for name, lines in played.lines.items():
            if names := self._unrecorded.pop(name, None):
                record_names(self._logs[name], names)
            self._logs[name].append(lines)

    def publish(
        self, generation: int, fitted: Mapping[str, Model], judgement: Judgement, effort: Effort
    ) -> Metrics:
        metrics = self._save(generation, fitted, judgement, effort)
        if metrics.published:
            self.registry.publish(*self.folders.place, metrics.version)
        return metrics

    def _save(
        self, generation: int, fitted: Mapping[str, Model], judgement: Judgement, effort: Effort
    ) -> Metrics:
        contents, fields = contents_of(fitted), asdict(judgement)
        return Metrics(
            generation=generation,
            version=self.registry.save(
                *self.folders.place, contents, generation, self.origin, self._fingerprint
            ),
            model_bytes=sum(map(len, contents.values())),
            **asdict(effort),
            **fields.pop("diagnostics"),
            **fields,
        )


class RunArchive(Archive):
    """Also keeps a run's checkpoint, and serves only the snapshots that the judge passed."""

    origin = "train"

    def __init__(self, folders: RunFolders, learner: SparringLearner) -> None:
        super().__init__(folders, learner.trainers)
        self._learner = learner

    def publish(
        self, generation: int, fitted: Mapping[str, Model], judgement: Judgement, effort: Effort
    ) -> Metrics:
        """Save the snapshot, then the checkpoint. A kill before that loses the generation."""
        for before in self._learner.saved.history[-1:]:
            effort = Effort(**{name: n + getattr(before, name) for name, n in vars(effort).items()})
        effort.seconds = round(effort.seconds, 2)
        metrics = self._save(generation, fitted, judgement, effort)
        sizes = {name: log.size() for name, log in self._logs.items()}
        self._learner.checkpoint(metrics, sizes).write(self.folders.checkpoint)
        self._serve()
        if self._learner.clock:
            self._prune(generation)
        return metrics

    def recover(self) -> None:
        """After a kill: cut the logs back to the checkpoint, and publish the snapshot it names."""
        self.folders.check_nothing_posted()
        saved = self._learner.saved
        if saved.published:
            # Raises if it is damaged.
            self.registry.load(*self.folders.place, saved.published.version)
        if self._fingerprint:
            write_atomically(self.folders.fingerprint, self._fingerprint.model_dump_json().encode())
        for name, log in self._logs.items():
            log.cut_to(saved.log_sizes.get(name, 0))
        if read_metrics(self.folders.snapshots) != saved.history:
            self._serve()

    def _prune(self, latest: int) -> None:
        """Keep the last few snapshots, and evenly spaced ones from before those."""
        stride, saved = 2 ** (latest // SPACED).bit_length(), self._learner.saved
        present = self.registry.versions(*self.folders.place)
        for old in saved.history[:-RECENT]:
            if old.generation % stride and old != saved.published and old.version in present:
                self.registry.remove(*self.folders.place, old.version)

    def _serve(self) -> None:
        saved = self._learner.saved
        if saved.published:
            self.registry.publish(*self.folders.place, saved.published.version)
            write_metrics(self.folders.snapshots, saved.history)
