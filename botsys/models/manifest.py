"""A snapshot's manifest, and the check that the snapshot is whole."""

import codecs
import hashlib
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal

import orjson
from pydantic import BaseModel

from botsys.engine.fingerprint import Fingerprint
from botsys.models.file import SUFFIX
from botsys.support.errors import BotsysError, worded
from botsys.support.files import read_document

MANIFEST_FILE = "manifest.json"
VERSION = worded(r"^g(\d+)-[0-9a-f]{8}$", "a snapshot's version, such as g040-5d41402a")
"""A snapshot's generation, then a hash of its files."""

Origin = Literal["train", "retrain", "copy"]


class Manifest(BaseModel):
    format: Literal[1] = 1
    models: list[str]
    """The trainer name of each model in the snapshot."""
    origin: Origin
    """What put the snapshot into its folder."""
    fingerprint: Fingerprint | None = None
    """The fingerprint of the game that the models were trained on."""


def read_manifest(snapshot: Path) -> Manifest | None:
    path = snapshot / MANIFEST_FILE
    return read_document(path, Manifest) if path.exists() else None


def content_hash(contents: Iterable[bytes]) -> str:
    """The hash in a version: of the model files, given in the order of their trainers' names."""
    return hashlib.sha256(b"".join(contents)).hexdigest()[:8]


def check_whole(snapshot: Path, files: Sequence[Path], manifest: Manifest | None) -> None:
    """Refuse a snapshot that lacks a model file, or whose files do not match its version's hash."""
    names = {file.stem for file in files}
    missing = {*manifest.models} - names if manifest else set()
    if not missing and _fits_its_version(snapshot, files):
        return
    if not manifest:  # The other snapshots of its run show what it had.
        missing = {file.stem for file in snapshot.parent.glob(f"g*/*{SUFFIX}")} - names
    listed = " and ".join(f"{name}{SUFFIX}" for name in sorted(missing or names))
    fault = f"it lacks {listed}" if missing else f"it was saved with other files than its {listed}"
    raise BotsysError(
        f"the snapshot {snapshot} is not whole: {fault}. Restore it, rebuild it from its run's "
        "logs (botsys retrain), or publish another. To edit one, copy it under another name"
    )


def _fits_its_version(snapshot: Path, files: Sequence[Path]) -> bool:
    """Whether the files match the hash in the folder's name.

    Also true where the hash cannot be checked: in a renamed folder, or after a JSON formatter.
    """
    version = snapshot.resolve().name
    if not re.match(VERSION, version):
        return True
    ordered = sorted(files, key=lambda file: file.stem)
    texts = [file.read_bytes().removeprefix(codecs.BOM_UTF8).rstrip() for file in ordered]
    if version.endswith(content_hash(text + b"\n" for text in texts)):
        return True
    return not all(text.startswith(b'{"format":') and _is_compact(text) for text in texts)


def _is_compact(text: bytes) -> bool:
    return orjson.dumps(orjson.loads(text)) == text
