"""How strong the shipped bots are, and how far they can be exploited."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from measure import GAMES, match, pooled, print_table, share
from strangers import STRANGERS

import botsys
from botsys.bots.catalog import load_game
from botsys.bots.roster import Roster
from botsys.evaluation.match import play_match
from botsys.games.bank.solver.best_response import START_LEADS
from botsys.models.registry import ModelRegistry

BANK, PIG = Roster(load_game("bank")), Roster(load_game("pig"))
THRESHOLDS = range(80, 301, 20)


def exploited() -> Iterator[tuple[str, ...]]:
    """For each number of rounds left, what a best response gains at each of ~bot's leads."""
    _, starts = BANK.game.exploits(BANK.get("bot"), BANK.game.setup(2))
    for left, own in groupby(starts, lambda start: start.rounds_left):
        yield str(left), *(f"{100 * start.gain:.1f}" for start in own)


def against_a_rival() -> str:
    """The rival is a default run, which plays nobody but ~bot."""
    with TemporaryDirectory() as folder:
        botsys.train("bank", models=folder, opponents=["bot"], num_players=4, num_rounds=10)
        rival = Roster(BANK.game, ModelRegistry(Path(folder))).get("bot")
    lineup = [rival, *[BANK.get("bot")] * 3]
    return share(play_match(BANK.game, BANK.game.setup(4), lineup, 5 * GAMES))


def results() -> Iterator[tuple[str, str]]:
    for rounds in 10, 15, 20:
        exact = BANK.game.exploits(BANK.get("bot"), BANK.game.setup(2, rounds))[0]
        yield (
            f"a best response to `~bot` from a level start, {rounds} rounds",
            f"{exact:.2%}, exact",
        )
    yield f"a rival trained against three `~bot`s, {5 * GAMES:,} games", against_a_rival()
    yield "`~bot` against `~perfect`", share(match(BANK, "bot", "perfect"))
    for rounds in 15, 20:
        outcome = match(BANK, "bot", "threshold", 4, rounds)
        yield f"`~bot` against three `~threshold`, {rounds} rounds", share(outcome)
    average = pooled([match(BANK, "shark", f"threshold:{pot}") for pot in THRESHOLDS])
    yield "`~shark` against thresholds 80, 100, … 300, on average", average
    for name in "shark", "rookie", "cautious", "bold":
        yield f"`~{name}` against `~bot`", share(match(BANK, name, "bot"))
    yield "Pig's `~bot` against `~perfect`", share(match(PIG, "bot", "perfect"))


def among_strangers() -> Iterator[tuple[str, ...]]:
    """Deal the shuffled strangers out to tables, so that each sits at one table of each size."""
    names = np.random.default_rng(0).permutation(list(STRANGERS)).tolist()
    for players in (4, 8, 17):
        for first in range(0, len(names), players - 1):
            rivals = (names * 2)[first : first + players - 1]
            lineup = [BANK.get("bot"), *(STRANGERS[name] for name in rivals)]
            outcome = play_match(BANK.game, BANK.game.setup(players), lineup, GAMES)
            best = int(outcome.win_rates[1:].argmax())
            yield str(players), share(outcome), share(outcome, best + 1), rivals[best]


if __name__ == "__main__":
    print_table(["rounds left", *(f"{lead:+}" for lead in START_LEADS)], exploited())
    print_table(["win share of", "measured"], results())
    print_table(["seats", "`~bot`", "the best stranger", "which is"], among_strangers())
