"""Time, memory and disk of a default `botsys train`, and how they grow at ten times the games.

Memory is the peak of the proportional set sizes of all its processes together, so it needs Linux.
"""

import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from measure import print_table

COMMANDS = (
    ("train", "retrain"),
    ("train --generations 3 --games 3000", "retrain"),
    ("train --generations 3 --games 30000", "retrain"),
)


def footprint(flags: Sequence[str], folder: str | Path) -> tuple[str, ...]:
    """The command's seconds, its peak memory and the size of its logs, both in MB."""
    started, peak = time.perf_counter(), 0
    arguments = [sys.executable, "-m", "botsys", *flags]
    quiet = subprocess.DEVNULL
    with psutil.Popen(arguments, cwd=folder, stdout=quiet, stderr=quiet) as process:
        while process.poll() is None:
            with suppress(psutil.Error):  # A worker may end while it is being read.
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_full_info().pss for each in family))
            time.sleep(0.25)
    if process.returncode:
        raise RuntimeError(f"botsys {' '.join(flags)} failed")
    seconds = time.perf_counter() - started
    logs = sum(path.stat().st_size for path in Path(folder).glob("data/*"))
    return f"{seconds:.0f}", f"{peak / 1e6:.0f}", f"{logs / 1e6:.0f}"


def rows() -> Iterator[tuple[str, ...]]:
    for commands in COMMANDS:
        with TemporaryDirectory() as folder:
            yield from (
                (f"`{command}`", *footprint(command.split(), folder)) for command in commands
            )


if __name__ == "__main__":
    print_table(["command", "seconds", "memory, MB", "logs, MB"], rows())
