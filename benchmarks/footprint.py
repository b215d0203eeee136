"""Time, memory and disk of a default `botsys train`, and how they grow at ten times the games.

Memory is the peak of the proportional set sizes of all its processes together, so it needs Linux.
The second table is of `retrain` on another engine's posted picks; `footprint.py posted` prints it.
"""

import os
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil
from measure import print_table

from botsys.decisions.described import GenericState
from botsys.steps.taken import steps_taken

COMMANDS = (
    ("train", "retrain"),
    ("train --generations 3 --games 3000", "retrain"),
    ("train --generations 3 --games 30000", "retrain"),
)
POSTED_STEPS = 25_000, 50_000, 100_000
FEATURES, CANDIDATES, CANDIDATE_FEATURES = 40, 8, 10
DECLARATION = f"""
name = "cards"
features = {[f"state {n}" for n in range(FEATURES)]}

[decisions.play]
kind = "candidate"
candidate_features = {[f"card {n}" for n in range(CANDIDATE_FEATURES)]}
"""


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
            time.sleep(1)  # Each look costs the run some CPU.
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


def posted_line(rng: np.random.Generator) -> bytes:
    """A pick as the episodes route logs it. Which card pays depends on the state."""
    features = (20 + rng.normal() + rng.normal(size=FEATURES)).round(3)
    cards = rng.normal(3, 2, (CANDIDATES, CANDIDATE_FEATURES)).round(3)
    candidates = [{"label": "card", "features": card} for card in cards.tolist()]
    decision = {"kind": "candidate", "name": "play", "candidates": candidates, "may_pass": False}
    state = GenericState.model_validate({"features": features.tolist(), "decision": decision})
    odds = np.exp(cards[:, 0] / 2)
    choice = int(rng.choice(CANDIDATES, p=odds / odds.sum()))
    reward = float((cards[choice, 1] - 3) * (features[0] - 20) + rng.normal() > 0)
    (step,) = steps_taken(state.decision.decision(), (choice,), state.features, reward)
    step.probabilities = (odds / odds.sum()).tolist()
    return step.to_line()


def posted_rows() -> Iterator[tuple[str, ...]]:
    """`retrain` is one process, so the system's own count of its peak is exact."""
    command = [sys.executable, "-m", "botsys", "retrain", "--game=cards.toml", "--data=."]
    rng, logged = np.random.default_rng(0), 0
    with TemporaryDirectory() as folder:
        Path(folder, "cards.toml").write_text(DECLARATION)
        log = Path(folder, "cards-play-trainer.jsonl")
        for steps in POSTED_STEPS:
            with log.open("ab") as file:
                file.writelines(posted_line(rng) for _ in range(steps - logged))
            logged, quiet = steps, subprocess.DEVNULL
            with subprocess.Popen(command, cwd=folder, stdout=quiet, stderr=quiet) as process:
                _, status, used = os.wait4(process.pid, 0)
            if status:
                raise RuntimeError("botsys retrain failed")
            sizes = used.ru_maxrss * 1024, log.stat().st_size
            seconds = used.ru_utime + used.ru_stime
            yield f"{steps:,}", f"{seconds:.0f}", *(f"{size / 1e6:.0f}" for size in sizes)


if __name__ == "__main__":
    if sys.argv[1:] != ["posted"]:
        print_table(["command", "seconds", "memory, MB", "logs, MB"], rows())
    print_table(["posted steps", "CPU seconds", "memory, MB", "logs, MB"], posted_rows())
