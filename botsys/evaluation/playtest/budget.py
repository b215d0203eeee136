"""Play for as long as there is time, and show progress."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

import numpy as np

from botsys.engine.bot import Bot
from botsys.evaluation.compare import Allowance
from botsys.evaluation.match import Match
from botsys.evaluation.outcome import Outcome
from botsys.evaluation.playtest.self_play import SelfPlay
from botsys.evaluation.seating import against
from botsys.support.arrays import Ints
from botsys.support.workers import Workers

Part = TypeVar("Part")

ROUND_SECONDS, GROWTH = 4, 8
"""A round of jobs lasts about ROUND_SECONDS at most, and is at most GROWTH times the last one."""


@dataclass(frozen=True)
class Budget:
    """A limit on games and on seconds, whichever runs out first. A few games are always played."""

    games: int
    seconds: float | None
    workers: Workers
    progress: Callable[[float], None]
    """Called with each fraction of this budget as it is spent. The fractions add up to 1."""

    def split(self, weights: Sequence[float]) -> Iterator["Budget"]:
        """A budget for each task in turn, with the time split by weight as in `Allowance.split`."""
        for weight, own in zip(weights, Allowance(1, self.seconds).split(weights), strict=True):
            progress = partial(self._advance, weight / sum(weights))
            yield Budget(self.games, own.seconds, self.workers, progress)

    def _advance(self, share: float, done: float) -> None:
        self.progress(share * done)

    def at_most(self, games: int) -> "Budget":
        return replace(self, games=min(games, self.games))

    def spend(self, job: Callable[[Ints], Part], at_once: int) -> list[Part]:
        """Run `job` on batches of deals from 0 up. Each round is sized by the pace of the last."""
        parts, began, played, size, shown = list[Part](), time.monotonic(), 0, 1, 0.0
        seconds = math.inf if self.seconds is None else max(self.seconds, 1e-6)
        while size and played < self.games:
            started = time.monotonic()
            deals = np.arange(played, min(played + size * self.workers.count, self.games))
            shares = np.array_split(deals, min(self.workers.count, len(deals)))
            for own in self.workers(_in_batches, ((job, each, at_once) for each in shares)):
                parts += own
            played, now = played + len(deals), time.monotonic()
            left = max(began + seconds - now, 0)
            pace = max(now - started, 1e-6) / size
            size = int(min(left / pace, max(ROUND_SECONDS / pace, 1), GROWTH * size))
            done = min(max(played / self.games, (now - began) / seconds), 1)
            self.progress(done - shown)
            shown = done
        self.progress(1 - shown)
        return parts

    def match(self, table: SelfPlay, bot: Bot, rival: Bot) -> Outcome:
        """Seat `bot` at a table of rivals."""
        deadline = Allowance(self.games, self.seconds).deadline()
        game, setup, seed = table.game, table.setup, table.seed
        lineup = against(game, setup, bot, rival)
        match = Match(game, setup, lineup, seed, self.workers, may_open=table.is_luckless)
        match.play(self.games + -self.games % len(lineup), deadline)  # Each seat equally often.
        self.progress(1)
        return match.outcome()


def _in_batches(job: Callable[[Ints], Part], deals: Ints, at_once: int) -> list[Part]:
    return [job(deals[at : at + at_once]) for at in range(0, len(deals), at_once)]
