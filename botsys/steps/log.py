"""A trainer's append-only JSONL log."""

import codecs
import logging
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import orjson
from pydantic import ValidationError

from botsys.steps.step import STEP_FORMAT
from botsys.support.errors import BotsysError, CannotWriteError, explain
from botsys.support.files import check_format

Parsed = TypeVar("Parsed")
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class StepLog:
    path: Path

    def size(self) -> int:
        return self.path.stat().st_size if self.path.exists() else 0

    def append(self, lines: bytes) -> None:
        """Add whole lines, and return once they are on disk."""
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("ab") as file:
                file.write(lines)
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise CannotWriteError(self.path, error.strerror) from error

    def cut_to(self, size: int) -> None:
        """Drop whatever an interrupted writer left after the first `size` bytes."""
        if self.size() < size:
            raise BotsysError(f"{self.path} has lost steps: {self.size():,} of {size:,} bytes left")
        if self.size() > size:
            os.truncate(self.path, size)

    def read(self, parse: Callable[[Any], Parsed], size: int | None = None) -> Iterator[Parsed]:
        """Stream the lines through `parse`, whose ValueError is reported by file and line.

        Only those that start in the first `size` bytes are read. A last line that was cut short
        is what a crash leaves, so it is only warned about.
        """
        if not self.path.exists():
            return
        left = self.size() if size is None else size
        # Text mode splits at every kind of line end, and Latin-1 leaves the bytes unchanged.
        with self.path.open(encoding="latin-1", newline="") as file:
            for number, line in enumerate(file, start=1):
                if left <= 0:
                    return
                left -= len(line)
                text = line.encode("latin-1").removeprefix(codecs.BOM_UTF8).strip()
                if not text:
                    continue
                try:
                    fields = orjson.loads(text)
                    check_format(fields, STEP_FORMAT)
                    parsed = parse(fields)
                except orjson.JSONDecodeError as error:
                    if line.endswith(("\n", "\r")):
                        raise self._fault(number, f"not JSON in UTF-8: {error.msg}") from error
                    logger.warning("%s", self._fault(number, "cut short, and left out"))
                except ValidationError as error:
                    raise self._fault(number, explain(error)) from error
                except ValueError as error:
                    raise self._fault(number, str(error)) from error
                else:
                    yield parsed

    def _fault(self, line: int, cause: str) -> BotsysError:
        return BotsysError(f"{self.path}, line {line}: {cause}")
