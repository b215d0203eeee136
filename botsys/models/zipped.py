"""A snapshot as one zip file, which is how a server hands it out."""

import atexit
import io
import shutil
import tempfile
import zlib
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from botsys.models.file import SUFFIX
from botsys.support.errors import BotsysError

MOST_BYTES = 1_000_000_000
_sources: dict[Path, Path] = {}


def zipped(snapshot: Path) -> bytes:
    """Zip a snapshot inside its folder, whose name is the version that verifies its files."""
    content = io.BytesIO()
    with ZipFile(content, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
        for path in sorted(snapshot.glob("[!.]*")):
            archive.write(path, f"{snapshot.name}/{path.name}")
    return content.getvalue()


def unzipped(path: Path) -> Path:
    """The snapshot in a zip file, in a folder that lasts as long as this process."""
    scratch = tempfile.mkdtemp(prefix="botsys-")
    atexit.register(shutil.rmtree, scratch, ignore_errors=True)
    folder = Path(scratch, path.name)
    try:
        with ZipFile(path) as archive:
            if sum(each.file_size for each in archive.infolist()) > MOST_BYTES:
                raise BotsysError(f"{path} unpacks to over {MOST_BYTES:,} bytes; unpack it first")
            archive.extractall(folder)
    except (BadZipFile, zlib.error, RuntimeError) as error:
        raise BotsysError(f"cannot unpack {path}: {error}; download it again") from error
    snapshots = {file.parent for file in folder.rglob(f"[!.]*{SUFFIX}")}
    if not snapshots:
        raise BotsysError(f"{path} is no snapshot: it holds no {SUFFIX} files")
    if len(snapshots) > 1:
        raise BotsysError(f"{path} holds {len(snapshots)} snapshots; unpack it, and name one")
    _sources[snapshot := snapshots.pop()] = path
    return snapshot


def source_of(snapshot: Path) -> Path:
    """The path to show a user: the zip file that a snapshot came from, or else its folder."""
    return _sources.get(snapshot, snapshot)
