"""The snapshots that a server can play."""

from dataclasses import dataclass

from botsys.models.registry import ModelRegistry, ModelSet, generation_of
from botsys.support.errors import NotFoundError


@dataclass(frozen=True)
class Store(ModelRegistry):
    """A registry laid over the shipped one, which is read and never written to."""

    shipped: ModelRegistry | None = None

    def shipped_versions(self, game: str, name: str) -> list[str]:
        return self.shipped.versions(game, name) if self.shipped else []

    def versions(self, game: str, name: str) -> list[str]:
        return list(dict.fromkeys(self.shipped_versions(game, name) + super().versions(game, name)))

    def published(self, game: str, name: str) -> str | None:
        own = super().published(game, name)
        return own or (self.shipped.published(game, name) if self.shipped else None)

    def load(self, game: str, name: str, snapshot: str | None = None) -> ModelSet:
        wanted = self.published(game, name) if snapshot is None else snapshot
        for version in self.versions(game, name):
            if wanted in (version, str(generation_of(version))):
                own = self.folder(game, name) / version
                if self.shipped and not own.exists():
                    return self.shipped.load(game, name, version)
                return ModelSet.read(own)
        # Visitors read this, so it names no folder.
        missing = f"snapshot {wanted!r}" if wanted is not None else "models"
        raise NotFoundError(f"the set {name!r} of {game} has no {missing}")
