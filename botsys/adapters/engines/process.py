"""Run an engine's process, and exchange lines of JSON with it."""

import atexit
import os
import signal
import subprocess
import sys
import threading
import zlib
from collections import deque
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import orjson
import psutil

from botsys.support.authors import EngineError
from botsys.support.hangs import PATIENCE
from botsys.support.node import node_program

LONGEST_LINE = 2**27
"""In bytes."""
KEPT_LINES, QUOTED = 20, 300
"""Of the engine's standard error, for a fault's message, and the characters quoted of each."""


class Launch(NamedTuple):
    """How to start an engine, here or on a worker."""

    file: Path
    """The user's. The engine runs in its folder."""
    token: str
    """Launches with the same token may share a process."""
    command: tuple[str, ...] = ()
    script: bytes = b""
    """In place of a command: a compressed bundle for Node, which needs no file on a worker."""
    timeout: float = PATIENCE
    """Seconds for each line of answers."""


class EngineProcess:
    def __init__(self, launch: Launch) -> None:
        self._launch, self._said = launch, deque[bytes](maxlen=KEPT_LINES)
        self._scripts = TemporaryDirectory(prefix="botsys-") if launch.script else None
        self._is_hung = self._is_killed = False
        self._process = self._start()
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()
        atexit.register(self._kill)

    def exchange(self, calls: list[Any]) -> list[dict[str, Any]]:
        """An answer for each call."""
        assert self._process.stdin and self._process.stdout
        with suppress(OSError):  # It has ended, and what it wrote last may say why.
            self._process.stdin.write(orjson.dumps(calls, option=orjson.OPT_APPEND_NEWLINE))
            self._process.stdin.flush()
        line = self._process.stdout.readline(LONGEST_LINE)
        if self._scripts:  # Node has read its script by now.
            self._scripts.cleanup()
            self._scripts = None
        try:
            answers = orjson.loads(line)
        except ValueError:
            raise self.fault(self._why_unreadable(line, calls)) from None
        if type(answers) is not list or [*map(type, answers)] != [dict] * len(calls):
            raise self.fault(
                f"wrote {_quoted(line)} where a list of {len(calls)} JSON objects was due, "
                "one for each call"
            )
        return answers

    def cpu_seconds(self) -> float:
        times = psutil.Process(self._process.pid).cpu_times()
        return float(times.user + times.system)

    def fault(self, what: str) -> EngineError:
        """End the process, and make an error that quotes its last words."""
        self.close()
        self._listener.join(1)
        said = "".join(f"\n  {_text(line)}" for line in [*self._said])
        return EngineError(
            f"{self._launch.file}: the engine {what}{said and f'. Its standard error ends:{said}'}"
        )

    def end_hang(self) -> None:
        """From another thread, which makes `exchange` fail."""
        self._is_hung = True
        self._kill()

    def close(self) -> None:
        atexit.unregister(self._kill)
        self._kill()
        for stream in filter(None, [self._process.stdin, self._process.stdout]):
            with suppress(OSError):  # What was not sent no longer matters.
                stream.close()

    def _kill(self) -> None:
        """End the process, and all that it started."""
        if self._is_killed:
            return
        self._is_killed = True
        if sys.platform == "win32":
            tree = ["taskkill", "/F", "/T", "/PID", str(self._process.pid)]
            subprocess.run(tree, capture_output=True)
        else:
            with suppress(ProcessLookupError, PermissionError):  # They have all ended.
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()

    def _start(self) -> subprocess.Popen[bytes]:
        file, _, command, script, _ = self._launch
        folder: Path | None = file.parent
        if self._scripts:
            (path := Path(self._scripts.name, "rules.mjs")).write_bytes(zlib.decompress(script))
            command = node_program(), "--enable-source-maps", str(path)
            folder = file.parent if file.parent.is_dir() else None
        pipe = subprocess.PIPE
        try:
            # In a session of its own, it is not hit by Ctrl-C, and can be ended as a whole.
            return subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=pipe, cwd=folder, start_new_session=True
            )
        except (OSError, ValueError) as error:
            raise EngineError(
                f"{file}: cannot run {command[0]!r} in {folder} ({error}); install or build it, "
                "on every worker's machine too, or correct `command`"
            ) from error

    def _listen(self) -> None:
        assert self._process.stderr
        with self._process.stderr as stream:
            while line := stream.readline(100 * QUOTED):
                self._said.append(line)

    def _why_unreadable(self, line: bytes, calls: list[Any]) -> str:
        asked = ", ".join(dict.fromkeys(f"`{call[0]}`" for call in calls))
        if self._is_hung:
            return (
                f"hangs: it has not answered {asked} in {self._launch.timeout:g} seconds. "
                "Look for an endless loop, or for an answer that was not ended and flushed"
            )
        if len(line) == LONGEST_LINE:
            return f"wrote a line of more than {LONGEST_LINE:,} bytes"
        if line.endswith(b"\n"):
            return (
                f"printed {_quoted(line)}, which is not JSON; its standard output is for answers "
                "alone, so print to standard error"
            )
        with suppress(subprocess.TimeoutExpired):
            return f"exited with status {self._process.wait(2)} before it answered {asked}"
        return f"closed its standard output before it answered {asked}"


def _text(line: bytes) -> str:
    text = line[: 4 * QUOTED].decode(errors="replace").rstrip()
    return text if len(text) <= QUOTED else f"{text[:QUOTED]}…"


def _quoted(line: bytes) -> str:
    return repr(_text(line))
