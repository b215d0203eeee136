"""Train every BANK learner, and set the results beside the baselines and perfect play.

Runs are kept in the folder given (default: runs), so a second call only measures.
"""

import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from joblib import cpu_count
from measure import match, print_table, share

from botsys.bots.roster import Roster
from botsys.games.bank.game import Bank
from botsys.models.registry import ModelRegistry
from botsys.support.errors import BotsysError

RUNS = (
    *(
        f"--curriculum {kind} --seed {seed}"
        for seed in range(1, 6)
        for kind in ("learned", "fixed")
    ),
    "--preset gemp --seed 1",
    "--learner qlearning --seed 1",
    "--learner opponent-modeling --seed 1",
)
SHIPPED = ("bot", "shark", "perfect", "leader", "threshold", "expected-value", "random")
TABLES = (("random", 2), ("threshold", 2), ("leader", 2), ("random", 4), ("threshold", 4))
BANK = Bank()


def train(root: Path, flags: str) -> Path:
    folder = root / "-".join(flags.replace("--", "").split())
    command = ["train", *flags.split(), "--models", str(folder), "--workers", "1", "--resume"]
    print(f"botsys {' '.join(command)}", file=sys.stderr)
    subprocess.run([sys.executable, "-m", "botsys", *command], check=True, capture_output=True)
    return folder


def measure(roster: Roster, bot: str) -> Iterator[str]:
    for opponent, players in TABLES:
        heads_up_only = bot == "perfect" and players > 2
        yield "" if heads_up_only else share(match(roster, bot, opponent, players))
    try:
        yield f"{BANK.best_response(roster.get(bot), BANK.setup(2)):.1%}"
    except BotsysError:  # It reads more of the state than the solver follows.
        yield ""


def rows(root: Path) -> Iterator[tuple[str, ...]]:
    with ThreadPoolExecutor(cpu_count()) as runs:
        folders = runs.map(lambda flags: train(root, flags), RUNS)
        for flags, folder in zip(RUNS, folders, strict=True):
            yield f"`{flags}`", *measure(Roster(BANK, ModelRegistry(folder)), "bot")
    for name in SHIPPED:
        yield f"`~{name}`", *measure(Roster(BANK), name)


if __name__ == "__main__":
    against = [f"{players - 1} `~{opponent}`" for opponent, players in TABLES]
    root = Path(sys.argv[1] if len(sys.argv) > 1 else "runs")
    print_table(["policy", *against, "a best response wins"], rows(root))
