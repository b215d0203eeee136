"""The snapshots that a server can play."""

from dataclasses import dataclass

from botsys.models.registry import ModelRegistry, ModelSet, generation_of
from botsys.support.errors import NotFoundError
from botsys.support.files import write_atomically

GONE = "that snapshot is not on this server, or has been removed; choose another"
_SHIPPED = ModelRegistry()


@dataclass(frozen=True)
class Store(ModelRegistry):
    """A registry laid over the shipped one, which is read and never written to."""

    in_training: str | None = None
    """The game that the server trains from scratch, whose shipped models are hidden."""

    def shipped_versions(self, game: str, name: str) -> list[str]:
        return [] if game == self.in_training else _SHIPPED.versions(game, name)

    def versions(self, game: str, name: str) -> list[str]:
        return list(dict.fromkeys(self.shipped_versions(game, name) + super().versions(game, name)))

    def published(self, game: str, name: str) -> str | None:
        own = super().published(game, name)
        return own or (None if game == self.in_training else _SHIPPED.published(game, name))

    def publish(self, game: str, name: str, version: str) -> None:
        """A shipped snapshot is copied in first, so that commands can read this folder too."""
        if version not in super().versions(game, name):
            shipped = self.load(game, name, version).folder
            draft = self.folder(game, name) / f".draft-{version}"
            for file in shipped.iterdir():
                write_atomically(draft / file.name, file.read_bytes())
            draft.rename(self.folder(game, name) / version)
        super().publish(game, name, version)

    def load(self, game: str, name: str, snapshot: str | None = None) -> ModelSet:
        wanted = self.published(game, name) if snapshot is None else snapshot
        for source, versions in (
            (ModelRegistry(self.root), super().versions(game, name)),
            (_SHIPPED, self.shipped_versions(game, name)),
        ):
            for version in versions:
                if wanted in (version, str(generation_of(version))):
                    return source.load(game, name, version)
        # Visitors read this, so it names no folder and no version.
        raise NotFoundError(GONE if wanted else f"the set {name!r} of {game} has no models")
