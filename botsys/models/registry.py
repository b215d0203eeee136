"""Where sets of models are kept, and which one is in service.

ROOT/{game}/{set}/{version}/{TrainerName}.model    a snapshot; it never changes
ROOT/{game}/{set}/{version}/manifest.json          its models, and the game that they learned
ROOT/{game}/{set}/published.json                   the version in service
"""

import os
import re
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import orjson
from pydantic import BaseModel, Field

from botsys.engine.fingerprint import Fingerprint
from botsys.models.file import SUFFIX, model_bytes, read_model
from botsys.models.levels_file import LEVELS_FILE
from botsys.models.manifest import (
    MANIFEST_FILE,
    Manifest,
    Origin,
    check_whole,
    content_hash,
    read_manifest,
)
from botsys.models.manifest import VERSION as VERSION
from botsys.models.model import Model
from botsys.models.search_file import SEARCH_FILE
from botsys.models.zipped import unzipped
from botsys.support.errors import BotsysError, NotFoundError
from botsys.support.files import read_document, write_atomically

SHIPPED = Path(__file__).parents[2] / "bot_models"
DRAFT = ".draft-"
"""The prefix of a snapshot's hidden folder while it is being saved."""
REMOVED = ".removed-"
"""The prefix of a snapshot's hidden folder while it is being deleted."""
PUBLISHED_FILE = "published.json"


@dataclass(frozen=True)
class ModelSet:
    """Models that were trained together, by trainer name."""

    version: str | None
    models: Mapping[str, Model]
    folder: Path = Path()
    """The snapshot's folder or, for a lone model that belongs to no snapshot, its file."""
    fingerprint: Fingerprint | None = None
    """The fingerprint of the game that the models were trained on, if it was recorded."""

    @classmethod
    def read(cls, folder: Path) -> "ModelSet":
        """Read a snapshot's folder. Raises if a model is missing or does not match the version."""
        files, manifest = sorted(folder.glob(f"[!.]*{SUFFIX}")), read_manifest(folder)
        if not files:
            raise NotFoundError(f"there are no {SUFFIX} files in {folder}")
        models = {path.stem: read_model(path) for path in files}
        check_whole(folder, files, manifest)
        return cls(
            folder.resolve().name, models, folder, manifest.fingerprint if manifest else None
        )

    def file_of(self, trainer: str) -> Path:
        return self.folder if self.folder.is_file() else self.folder / f"{trainer}{SUFFIX}"

    def contents(self) -> dict[str, bytes]:
        """The model files' bytes as first written, so that a copy keeps the same version."""
        texts = {name: self.file_of(name).read_text("utf-8-sig") for name in self.models}
        return {name: orjson.dumps(orjson.loads(text)) + b"\n" for name, text in texts.items()}

    @property
    def only_players(self) -> int | None:
        """The table size that these models were trained for, if they never saw another."""
        return next((model.training.get("players") for model in self.models.values()), None)


class _Published(BaseModel):
    format: Literal[1] = 1
    version: str = Field(pattern=VERSION)


def generation_of(version: str) -> int:
    return int(version[1 : version.index("-")])


@dataclass(frozen=True)
class ModelRegistry:
    """A folder of models. `game` is always a game's slug, and `name` a set's, such as "bot"."""

    root: Path = SHIPPED

    def folder(self, game: str, name: str) -> Path:
        return self.root / game / name

    def versions(self, game: str, name: str) -> list[str]:
        """Every snapshot, earliest generation first."""
        found = (path.name for path in self.folder(game, name).glob("g*"))
        return sorted(sorted(v for v in found if re.match(VERSION, v)), key=generation_of)

    def published(self, game: str, name: str) -> str | None:
        path = self.folder(game, name) / PUBLISHED_FILE
        return read_document(path, _Published).version if path.exists() else None

    def has_published(self, game: str) -> bool:
        """Whether any of the game's sets is in service here."""
        return any((self.root / game).glob(f"*/{PUBLISHED_FILE}"))

    def load(self, game: str, name: str, snapshot: str | None = None) -> ModelSet:
        """The snapshot with this version or generation number; by default, the published one."""
        wanted = self.published(game, name) if snapshot is None else snapshot
        if wanted is None:
            place = "botsys ships" if self.root == SHIPPED else f"{self.root} has"
            raise NotFoundError(
                f"{place} no {name!r} models for {game}; "
                "train some first, and give as --models the folder that they were trained into"
            )
        for version in self.versions(game, name):
            if wanted in (version, str(generation_of(version))):
                return ModelSet.read(self.folder(game, name) / version)
        raise NotFoundError(f"{self.folder(game, name)} has no snapshot {wanted!r}")

    def save(
        self,
        game: str,
        name: str,
        models: Mapping[str, Model | bytes],
        generation: int,
        origin: Origin = "copy",
        fingerprint: Fingerprint | None = None,
    ) -> str:
        """Save a snapshot atomically, and return its version."""
        contents = {
            trainer: model if isinstance(model, bytes) else model_bytes(model)
            for trainer, model in sorted(models.items())
        }
        version = f"g{generation:03}-{content_hash(contents.values())}"
        folder = self.folder(game, name) / version
        draft = folder.with_name(f"{DRAFT}{os.urandom(4).hex()}")
        try:
            for trainer, content in contents.items():
                # Saving a version again writes the same bytes, which mends a damaged file.
                place = folder if folder.exists() else draft
                write_atomically(place / f"{trainer}{SUFFIX}", content)
            if draft.exists():
                manifest = Manifest(models=[*contents], origin=origin, fingerprint=fingerprint)
                write_atomically(draft / MANIFEST_FILE, f"{manifest.model_dump_json()}\n".encode())
                draft.rename(folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        return version

    def publish(self, game: str, name: str, version: str) -> None:
        """Put a saved snapshot into service. Readers see the old set or the new, never a mix."""
        if version not in self.versions(game, name):
            raise BotsysError(f"{self.folder(game, name)} has no snapshot {version!r}")
        self.load(game, name, version)  # Raises if the snapshot is incomplete or damaged.
        pointer = _Published(version=version).model_dump_json()
        write_atomically(self.folder(game, name) / PUBLISHED_FILE, f"{pointer}\n".encode())

    def remove(self, game: str, name: str, version: str) -> None:
        """Delete a snapshot that is not in service. Renaming it first makes that atomic."""
        if version not in self.versions(game, name):
            raise NotFoundError(f"{game} has no snapshot {version!r}")
        if version == self.published(game, name):
            raise BotsysError(f"{version} is in service; serve another first")
        folder = self.folder(game, name) / version
        shutil.rmtree(folder.rename(folder.with_name(f"{REMOVED}{os.urandom(4).hex()}")))


def models_at(path: Path, game: str, name: str = "bot") -> ModelSet:
    """The set that a path stands for: a whole registry, a snapshot, its zip or one of its files.

    A file that is not named after its trainer belongs to no snapshot, and is a set by itself.
    """
    if not path.exists():
        raise NotFoundError(f"{path} does not exist")
    if path.is_file() and path.suffix.lower() == ".zip":
        return ModelSet.read(unzipped(path))
    if (path / game).is_dir():
        return ModelRegistry(path).load(game, name)
    folder = path if path.is_dir() else path.parent
    if path.is_file() and path.name not in (LEVELS_FILE, MANIFEST_FILE, SEARCH_FILE):
        model = read_model(path)
        if model.trainer != path.stem:
            return ModelSet(path.stem, {model.trainer: model}, path)
    if not any(folder.glob(f"*{SUFFIX}")):
        raise NotFoundError(
            f"{path} is neither a snapshot, which holds {SUFFIX} files, "
            f"nor a folder of models, which holds {game}/{name}"
        )
    return ModelSet.read(folder)
