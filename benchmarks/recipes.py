"""Train every BANK learner, and set the results beside the baselines and perfect play.

Runs are kept in the folder given (default: runs), so a second call only measures.
"""

import subprocess
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from joblib import cpu_count
from measure import match, pooled, print_table

from botsys.bots.roster import Roster
from botsys.games.bank.game import Bank
from botsys.models.registry import ModelRegistry
from botsys.support.errors import BotsysError

RUNS = {
    "--curriculum fixed": 3,
    "--curriculum learned": 3,
    "--preset gemp": 1,
    "--learner qlearning": 1,
    "--learner opponent-modeling": 1,
}
"""Each recipe's number of training seeds."""
SHIPPED = ("bot", "shark", "perfect", "leader", "threshold", "expected-value", "random")
TABLES = (("random", 2), ("threshold", 2), ("leader", 2), ("random", 4), ("threshold", 4))
BANK = Bank()


def train(root: Path, flags: str) -> Path:
    folder = root / "-".join(flags.replace("--", "").split())
    command = ["train", *flags.split(), "--models", str(folder), "--workers", "1", "--resume"]
    print(f"botsys {' '.join(command)}", file=sys.stderr)
    subprocess.run([sys.executable, "-m", "botsys", *command], check=True, capture_output=True)
    return folder


def measure(rosters: Sequence[Roster], bot: str) -> Iterator[str]:
    """The means over these rosters' bots."""
    for opponent, players in TABLES:
        is_solved = bot != "perfect" or players == 2
        yield pooled([match(r, bot, opponent, players) for r in rosters]) if is_solved else ""
    try:
        found = [BANK.exploits(roster.get(bot), BANK.setup(2)) for roster in rosters]
    except BotsysError:  # It reads more of the state than the solver follows.
        yield from ("", "")
        return
    gains = 100 * np.array([[start.gain for start in starts] for _, starts in found])
    yield f"{np.mean([level for level, _ in found]):.1%}"
    yield f"{abs(gains.mean()):.1f}; {gains.max(axis=1).mean():.1f}"


def rows(root: Path) -> Iterator[tuple[str, ...]]:
    with ThreadPoolExecutor(cpu_count()) as pool:
        runs = {
            flags: [pool.submit(train, root, f"{flags} --seed {n + 1}") for n in range(seeds)]
            for flags, seeds in RUNS.items()
        }
        for flags, own in runs.items():
            yield (
                f"`{flags}`",
                *measure([Roster(BANK, ModelRegistry(r.result())) for r in own], "bot"),
            )
    for name in SHIPPED:
        yield f"`~{name}`", *measure([Roster(BANK)], name)


if __name__ == "__main__":
    against = [f"{players - 1} `~{opponent}`" for opponent, players in TABLES]
    root = Path(sys.argv[1] if len(sys.argv) > 1 else "runs")
    print_table(["policy", *against, "a best response wins", "and gains"], rows(root))
