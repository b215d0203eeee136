"""Play a lineup of bots against each other, and say how sure the result is."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import cycle, islice

import numpy as np

from botsys.engine.bot import Bot
from botsys.engine.game import Game
from botsys.engine.luck import derive_seed, game_keys
from botsys.engine.play import Batch, play
from botsys.engine.rules import Setup
from botsys.support.arrays import Floats, Ints
from botsys.support.workers import Workers, in_process

SCORES_KEPT = 100_000
SEARCHED_AT_ONCE = 6


@dataclass(frozen=True)
class Outcome:
    """Each array has an entry, or a column, for each place in the lineup."""

    games: int
    win_rates: Floats
    """Ties are split."""
    tie_rates: Floats
    """How often the win was shared."""
    loss_rates: Floats
    mean_scores: Floats
    scores: Floats
    """Final scores of the first SCORES_KEPT games."""

    def interval(self, place: int = 0) -> tuple[float, float]:
        return wilson(float(self.win_rates[place]), self.games)

    def median_score(self, place: int = 0) -> float:
        return float(np.median(self.scores[:, place]))


def wilson(rate: float, games: int) -> tuple[float, float]:
    """Wilson's 95% interval. Split ties vary less than wins and losses, so it errs wide."""
    spread = 1.96**2 / games
    middle = (rate + spread / 2) / (1 + spread)
    half = math.sqrt(spread * (rate * (1 - rate) + spread / 4)) / (1 + spread)
    return min(max(middle - half, 0.0), rate), max(min(middle + half, 1.0), rate)


def lineup_of(bot: Bot, opponents: Sequence[Bot], players: int) -> list[Bot]:
    """The bot, then the opponents in turn until the table is full."""
    return [bot, *islice(cycle(opponents), players - 1)]


def games_at_once(game: Game, lineup: Sequence[Bot]) -> int:
    """Bots that search gain nothing from a large batch, and small ones spread and show progress."""
    return SEARCHED_AT_ONCE if any(bot.searches for bot in lineup) else game.batch_size


def play_match(
    game: Game,
    setup: Setup,
    lineup: Sequence[Bot],
    games: int,
    seed: object = 0,
    workers: Workers = in_process,
    progress: Callable[[int], None] = lambda games: None,
) -> Outcome:
    """Play with rotating seats. Matches with one seed share dice that training never sees."""
    size = games_at_once(game, lineup)
    jobs = ((game, setup, lineup, seed, at, min(at + size, games)) for at in range(0, games, size))
    totals, kept = np.zeros((4, len(lineup))), list[Floats]()
    for shares, scores in workers(_play_batch, jobs):
        best = shares == shares.max(axis=1, keepdims=True)
        tied = best & (best.sum(axis=1, keepdims=True) > 1)
        totals += np.sum([shares, tied, ~best, scores], axis=1)
        if len(kept) * size < SCORES_KEPT:
            kept.append(scores)
        progress(len(scores))
    wins, ties, losses, mean_scores = totals / games
    return Outcome(games, wins, ties, losses, mean_scores, np.concatenate(kept)[:SCORES_KEPT])


def start_match(
    game: Game, setup: Setup, lineup: Sequence[Bot], seed: object, numbers: Ints
) -> tuple[Batch, Ints]:
    """These games of a match, and (games, places): the seat that each of the lineup takes."""
    bots = list({id(bot): bot for bot in lineup}.values())
    which = np.array([[id(other) for other in bots].index(id(bot)) for bot in lineup])
    seats = (np.arange(len(lineup)) + numbers[:, None]) % len(lineup)
    seating = np.empty_like(seats)
    np.put_along_axis(seating, seats, which, axis=1)
    keys = game_keys(derive_seed("match", seed), numbers)
    return Batch.start(game, setup, keys, bots, seating), seats


def _play_batch(
    game: Game, setup: Setup, lineup: Sequence[Bot], seed: object, first: int, last: int
) -> tuple[Floats, Floats]:
    batch, seats = start_match(game, setup, lineup, seed, np.arange(first, last))
    final = play(batch)
    return (
        np.take_along_axis(game.win_shares(final), seats, axis=1),
        np.take_along_axis(game.scores(final), seats, axis=1),
    )
