"""Every speed figure beside its baseline, measured in this one run. Use an idle machine.

Needs `wrk` on the PATH, and the `openspiel` extra.
"""

import random
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from statistics import median

import numpy as np
import pyspiel
import serving
from measure import print_table

from botsys.bots.catalog import trainers_of
from botsys.bots.roster import Roster
from botsys.engine.play import Answers, play
from botsys.evaluation.match import play_match, start_match
from botsys.games.bank.game import Bank
from botsys.games.pig.game import Pig
from botsys.support.workers import open_workers
from botsys.training.learners.sampling import play_and_sample
from botsys.training.match import Match

TURNS = 3


def rate(work: Callable[[], float]) -> float:
    """What `work` says that it did, for each second that it took."""
    started = time.perf_counter()
    return work() / (time.perf_counter() - started)


def in_turns(ours: Callable[[], float], baseline: Callable[[], float]) -> tuple[float, float]:
    ours(), baseline()  # Compiles kernels and starts workers.
    own, others = zip(*((rate(ours), rate(baseline)) for _ in range(TURNS)), strict=True)
    return median(own), median(others)


@dataclass(frozen=True)
class PlainView:
    round: int
    roll: int
    pot: int
    seat: int
    scores: tuple[int, ...]
    banked: tuple[bool, ...]


def plain_threshold(view: PlainView) -> bool:
    return view.pot >= 150


def plain_bank(games: int = 4000) -> int:
    """BANK as an everyday Python engine plays it: each bot is asked with a view of the table."""
    for _ in range(games):
        scores = [0] * 4
        for in_round in range(1, 11):
            pot, roll, banked = 0, 0, [False] * 4
            while not all(banked):
                first, second, roll = random.randint(1, 6), random.randint(1, 6), roll + 1
                if first + second == 7 and roll > 3:
                    break
                doubled = first == second and roll > 3
                pot += pot if doubled else 70 if first + second == 7 else first + second
                table = tuple(scores), tuple(banked)
                for seat in range(4):
                    if not banked[seat] and plain_threshold(
                        PlainView(in_round, roll, pot, seat, *table)
                    ):
                        scores[seat], banked[seat] = scores[seat] + pot, True
    return games


def bank_games(bot: str, opponents: str) -> tuple[float, float]:
    def evaluate(games: int = 1_000_000) -> int:
        command = f"-m botsys evaluate --bot {bot} --opponents {opponents} --games {games}"
        command += " --workers 1 --json"
        subprocess.run([sys.executable, *command.split()], check=True, capture_output=True)
        return games

    return in_turns(evaluate, plain_bank)


def pig_moves() -> tuple[float, float]:
    """Both sides count players' decisions, and neither counts the die's moves."""
    pig, theirs, games = Pig(), pyspiel.load_game("pig"), 100_000
    lineup = [Roster(pig).get("bot")] * 2
    counts: list[int] = []

    def count(answers: Answers) -> None:
        counts.append(len(answers.picks))

    play(start_match(pig, pig.setup(), lineup, 0, np.arange(games))[0], count)

    def ours() -> int:
        play_match(pig, pig.setup(), lineup, games)
        return sum(counts)

    def baseline() -> int:
        moves = 0
        for _ in range(3000):
            state = theirs.new_initial_state()
            while not state.is_terminal():
                moves += not state.is_chance_node()
                state.apply_action(random.choice(state.legal_actions()))  # Its die is fair.
        return moves

    return in_turns(ours, baseline)


def self_play_on_two_workers() -> tuple[float, float]:
    bank = Bank()
    bot, trainers = Roster(bank).get("bot"), trainers_of(bank, "bot")
    jobs = [
        (Match(bank, bank.setup(), trainers, bot, [bot], 1, range(375), seed), 525, 12)
        for seed in range(48)
    ]

    def on(count: int) -> Callable[[], float]:
        def work() -> int:
            with open_workers(count) as workers:
                return 375 * len(list(workers(play_and_sample, jobs)))

        return work

    return in_turns(on(2), on(1))


LINEUPS = (
    ("bot", "bot"),
    ("bot", "threshold leader random"),
    ("bot", "cautious bold rookie"),
    ("shark", "easy medium expected-value"),
    ("shark", "shark"),
)
WORK: tuple[tuple[Callable[[], tuple[float, float]], str, str], ...] = (
    *(
        (partial(bank_games, *lineup), "games of `{}` against `{}`".format(*lineup), "plain Python")
        for lineup in LINEUPS
    ),
    (pig_moves, "Pig decisions by `~bot`", "OpenSpiel's Pig, random moves"),
    (self_play_on_two_workers, "self-play games on two workers", "one worker"),
    (serving.in_process, "decisions in process", "`predict_proba` on one row"),
    (serving.decide_over_http, "`decide` under wrk", "an empty FastAPI route"),
    (serving.batch_over_http, "decisions through `decide-batch`", "through `decide`"),
    (serving.moves_beside_streams, "moves beside 1,000 idle streams", "beside none"),
    (serving.idle_cpu, "the server's CPU ms with 1,000 idle streams", "with one"),
)


def rows(words: str) -> Iterator[tuple[str, ...]]:
    """Those whose work has these words in it."""
    for measure, work, baseline in WORK:
        if words in work:
            own, other = measure()
            yield work, f"{own:,.0f}", baseline, f"{other:,.0f}", f"{own / other:.2f}×"


if __name__ == "__main__":
    print_table(["work", "a second", "baseline", "a second", "ratio"], rows(" ".join(sys.argv[1:])))
