"""Tell a game's rules from other rules, by how a few seeded random games go under them.

A sample covers who is asked, how many options they have, and the result. It leaves out all that
only shows the game, so an author may reword `show` or add to `observe` while tables are open.
"""

import hashlib
import random
import time
from concurrent.futures import Future, wait
from functools import lru_cache, partial
from typing import NamedTuple

from botsys.api.scheduler import scheduler
from botsys.decisions.kinds import Chosen
from botsys.engine.deadline import give_way
from botsys.engine.narration import Narration
from botsys.engine.presenter import Presenter
from botsys.engine.rules import MAX_MOVES

MOST_GAMES, ENOUGH_STEPS = 16, 1000
PATIENCE = 3
"""Seconds that tables wait for the samples. Random play may meet a hang that no table does."""


class _Sampling(NamedTuple):
    digests: list[str | None]
    job: Future[None]
    began: float


def samples_of(presenter: Presenter, players: int) -> list[str | None]:
    """A digest of each game played so far, or None for one in which the rules failed."""
    sampling = _sampling(presenter.game, players)
    wait([sampling.job], max(sampling.began + PATIENCE - time.monotonic(), 0))
    return [*sampling.digests]


@lru_cache(maxsize=256)
def _sampling(game: Narration, players: int) -> _Sampling:
    digests: list[str | None] = []
    job = scheduler.submit(partial(_sample, game.presenter, players, digests))
    return _Sampling(digests, job, time.monotonic())


def _sample(presenter: Presenter, players: int, digests: list[str | None]) -> None:
    steps = 0
    while len(digests) < MOST_GAMES and steps < ENOUGH_STEPS:
        try:
            facts = _random_game(presenter, players, random.Random(len(digests)))
        except Exception:  # Mending this fault should not count as changing the rules.
            digests.append(None)
        else:
            digests.append(hashlib.sha256(repr(facts).encode()).hexdigest()[:16])
            steps += len(facts)


def _random_game(presenter: Presenter, players: int, rng: random.Random) -> list[object]:
    """Each step's seats and numbers of options, and then the result."""
    game = presenter.game
    states = presenter.start(game.setup(players), rng.getrandbits(64), [{}] * players)
    facts: list[object] = []
    while not presenter.is_over(states):
        if len(facts) == MAX_MOVES:
            return facts
        give_way()
        answers: dict[int, Chosen] = {}
        widths = []
        for seat, decision in presenter.decisions(states).items():
            chosen, menu = decision.next_pick(())
            while menu:
                widths.append(width := len(menu.options))
                chosen, menu = decision.next_pick((*chosen, int(rng.random() * width)))
            answers[seat] = chosen
        facts.append(([*answers], widths))
        presenter.advance(states, answers, rng.getrandbits(64))
    result = *game.scores(states)[0], *game.win_shares(states)[0]
    return [*facts, [f"{number + 0.0:.6g}" for number in result]]
