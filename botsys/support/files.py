"""Write files so that a crash leaves the old or the new, and read them with named errors."""

import glob
import os
import time
import tomllib
from pathlib import Path
from typing import Any, TypeVar

import orjson
from pydantic import BaseModel, ValidationError

from botsys.support.errors import BotsysError, CannotWriteError, explain

Schema = TypeVar("Schema", bound=BaseModel)
REPLACING_SECONDS = 2


def write_atomically(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        _replace(draft, path)
    except OSError as error:
        raise CannotWriteError(path, error.strerror) from error
    finally:
        draft.unlink(missing_ok=True)


def remove_drafts(path: Path) -> None:
    """Delete what killed writers of this file left behind. Nobody may be writing it."""
    for draft in path.parent.glob(f".{glob.escape(path.name)}.{'[0-9a-f]' * 8}"):
        draft.unlink(missing_ok=True)


def _replace(draft: Path, path: Path) -> None:
    """Windows refuses to replace a file while it is being read, which is soon over."""
    deadline = time.monotonic() + REPLACING_SECONDS
    while time.monotonic() < deadline:
        try:
            draft.replace(path)
            return
        except PermissionError:
            time.sleep(0.01)
    draft.replace(path)


def check_format(document: object, newest: int) -> None:
    """Refuse what a later botsys wrote, before its changed fields can mislead."""
    found = document.get("format") if isinstance(document, dict) else None
    if isinstance(found, int) and found > newest:
        raise ValueError(f"format {found} is newer than this botsys reads ({newest}); upgrade it")


def read_document(path: Path, schema: type[Schema], newest_format: int = 1) -> Schema:
    """Read a TOML file, or else a JSON one, into `schema`. Any fault names the file."""
    try:
        text = path.read_text(encoding="utf-8-sig")
        is_toml = path.suffix.lower() == ".toml"
        document: Any = tomllib.loads(text) if is_toml else orjson.loads(text)
        check_format(document, newest_format)
        return schema.model_validate(document)
    except OSError as error:
        raise BotsysError(f"cannot read {path}: {error.strerror}") from error
    except ValidationError as error:
        raise BotsysError(f"{path}: {explain(error)}") from error
    except UnicodeError as error:
        raise BotsysError(f"{path}: not UTF-8 text; save it as UTF-8") from error
    except ValueError as error:
        raise BotsysError(f"{path}: {error}") from error
