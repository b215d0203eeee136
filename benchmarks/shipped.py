"""The shipped bots beside their targets."""

from collections.abc import Iterator
from statistics import mean

import numpy as np
from measure import GAMES, match, print_table, share
from strangers import STRANGERS

from botsys.bots.catalog import load_game
from botsys.bots.roster import Roster
from botsys.evaluation.estimates import wilson
from botsys.evaluation.match import play_match

BANK, PIG = Roster(load_game("bank")), Roster(load_game("pig"))
THRESHOLDS = range(80, 301, 20)


def targets() -> Iterator[tuple[str, str, str]]:
    for rounds, target in ((10, "≤ 53%"), (15, ""), (20, "")):
        exact = BANK.game.best_response(BANK.get("bot"), BANK.game.setup(2, rounds))
        yield f"a best response to `~bot`, {rounds} rounds", f"{exact:.2%}, exact", target
    yield "`~bot` against `~perfect`", share(match(BANK, "bot", "perfect")), "≥ 49%"
    for rounds in (15, 20):
        outcome = match(BANK, "bot", "threshold", 4, rounds)
        yield f"`~bot` against three `~threshold`, {rounds} rounds", share(outcome), ""
    rate = mean(match(BANK, "shark", f"threshold:{pot}").win_rates[0] for pot in THRESHOLDS)
    low, high = wilson(rate, GAMES * len(THRESHOLDS))
    average = f"{rate:.1%} ±{50 * (high - low):.1f}"
    yield "`~shark` against thresholds 80, 100, … 300, on average", average, "≥ 82%"
    yield "`~shark` against `~bot`", share(match(BANK, "shark", "bot")), "≥ 46%"
    yield "`~rookie` against `~bot`", share(match(BANK, "rookie", "bot")), "about 33%"
    yield "`~cautious` against `~bot`", share(match(BANK, "cautious", "bot")), ""
    yield "`~bold` against `~bot`", share(match(BANK, "bold", "bot")), ""
    yield "Pig's `~bot` against `~perfect`", share(match(PIG, "bot", "perfect")), "≥ 48.5%"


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
    print_table(["win share of", "measured", "target"], targets())
    print_table(["seats", "`~bot`", "the best stranger", "which is"], among_strangers())
