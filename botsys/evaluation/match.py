"""Play a lineup of bots against each other."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import chain
from math import inf
from typing import NamedTuple

import numpy as np

from botsys.engine.bot import Bot, RandomBot
from botsys.engine.game import Game
from botsys.engine.luck import derive_seed, game_keys
from botsys.engine.play import Batch, Transition, pick_limit, play
from botsys.engine.rules import Setup, final_scores
from botsys.engine.teams import Teams
from botsys.evaluation.openings import (
    FEW_GAMES,
    FirstOption,
    games_differ,
    opening_length,
    play_opening,
)
from botsys.evaluation.outcome import SCORES_KEPT, Outcome
from botsys.evaluation.seating import places_at, places_of_seats, teams_at
from botsys.support.arrays import Floats, Ints, Keys
from botsys.support.workers import Workers, in_process

SEARCHED_AT_ONCE = 6
PROBED_GAMES, PROBED_PICKS = 16, 12
"""The size of `repeats`'s probe: games for each seating or, with search, picks in two games."""
BATCH_GROWTH = 8
"""With a deadline, a batch is at most this many times as large as the one before."""


class _Table(NamedTuple):
    game: Game
    setup: Setup
    lineup: Sequence[Bot]
    seed: object
    opening: int


class _Played(NamedTuple):
    numbers: Ints
    shares: Floats
    scores: Floats
    stalled: int


def games_at_once(game: Game, lineup: Sequence[Bot]) -> int:
    """The batch size: small if a bot searches, to spread over workers and show progress."""
    return SEARCHED_AT_ONCE if any(bot.searches for bot in lineup) else game.batch_size


class Match:
    """A match in progress. Seats rotate, and matches with one seed share their dice.

    If the table has only one place, each bot of the lineup plays the same deals alone. If games
    would repeat, each starts from a random opening, which every seating plays.
    """

    def __init__(
        self,
        game: Game,
        setup: Setup,
        lineup: Sequence[Bot],
        seed: object = 0,
        workers: Workers = in_process,
        *,
        may_open: bool = True,
    ) -> None:
        places = places_at(game, setup)
        lineup = lineup[:places] if places > 1 else lineup
        pick_limit(game, setup)  # Cached on the game here, so that workers need not find it again.
        self._repeats = may_open and repeats(game, setup, lineup)
        self.opening = opening_length(game, setup) if self._repeats else 0
        self._table, self._workers = _Table(game, setup, lineup, seed, self.opening), workers
        self.games = self._stalled = self._next = 0
        self._totals, self._kept = np.zeros((4, len(lineup))), list[_Played]()

    def play(
        self,
        games: int,
        deadline: float | None = None,
        progress: Callable[[int], None] = lambda games: None,
    ) -> None:
        """Play this many more games, but start none after `deadline`, a `time.time()`.

        The first game of a match is played whatever the deadline.
        """
        table, first, last = self._table, self._next, self._next + games
        size = games_at_once(table.game, table.lineup)
        if deadline is not None:
            size = -(-games // self._workers.count)
        jobs = ((table, at, min(at + size, last), deadline) for at in range(first, last, size))
        self._next = last
        for played in chain.from_iterable(self._workers(_play_until, jobs)):
            best = played.shares == played.shares.max(axis=1, keepdims=True)
            tied = best & (best.sum(axis=1, keepdims=True) > 1) & (played.shares < 1)
            self._totals += np.sum([played.shares, tied, ~best, played.scores], axis=1)
            if self.games < SCORES_KEPT:
                self._kept.append(played)
            self.games += len(played.numbers)
            self._stalled += played.stalled
            progress(len(played.numbers))

    def outcome(self) -> Outcome:
        numbers, shares, scores = (
            np.concatenate([played[field] for played in self._kept])[:SCORES_KEPT]
            for field in range(3)
        )
        wins, ties, losses, means = self._totals / self.games
        counts = self._table.game.plays_for, self.games, self._stalled
        outcome = Outcome(*counts, wins, ties, losses, means, shares, scores, numbers)
        if self._repeats and not self.opening:  # The game is too short for a random opening.
            seatings = places_at(self._table.game, self._table.setup)
            distinct = len(np.unique(np.column_stack([numbers % seatings, scores]), axis=0))
            return replace(outcome, distinct=distinct if distinct <= seatings else None)
        return replace(outcome, opening=self.opening)


def play_match(
    game: Game,
    setup: Setup,
    lineup: Sequence[Bot],
    games: int,
    seed: object = 0,
    workers: Workers = in_process,
    progress: Callable[[int], None] = lambda games: None,
) -> Outcome:
    """Play a whole `Match`, on dice that training never sees."""
    match = Match(game, setup, lineup, seed, workers)
    match.play(games, progress=progress)
    return match.outcome()


def repeats(game: Game, setup: Setup, lineup: Sequence[Bot]) -> bool:
    """Whether neither luck nor the bots would give a seating more than a few different games."""
    places = places_at(game, setup)
    if places == 1 < len(lineup):
        return all(repeats(game, setup, [bot]) for bot in lineup)

    def probe(bots: Sequence[Bot], numbers: Ints) -> Batch:
        return start_match(game, setup, bots, "repeats", numbers)[0]

    numbers, few = np.arange(PROBED_GAMES * places), FEW_GAMES * places
    quick = [FirstOption() if bot.slow or bot.searches else bot for bot in lineup]
    if quick != [*lineup] and games_differ(probe(quick, numbers), few):
        return False
    if any(bot.searches for bot in lineup):
        twins = replace(probe(lineup, np.array([0, places])), most_picks=PROBED_PICKS)
        return not games_differ(twins, 1)
    return not games_differ(probe(lineup, numbers), few)


def start_match(
    game: Game,
    setup: Setup,
    lineup: Sequence[Bot],
    seed: object,
    numbers: Ints,
    opening: int = 0,
    follow: Callable[[Transition], None] | None = None,
) -> tuple[Batch, Ints]:
    """Start the games with these `numbers`. Also returns (games, places): each bot's first seat.

    The first `opening` picks are made here, at random, and `follow` is called for each move.
    """
    bots = list({id(bot): bot for bot in lineup}.values())
    which = np.array([[id(other) for other in bots].index(id(bot)) for bot in lineup])
    firsts = teams_at(game, setup).firsts(setup.players)
    seats = firsts[(np.arange(len(firsts)) + numbers[:, None]) % len(firsts)]
    seating = which[places_of_seats(game, setup, numbers)]
    batch = Batch.start(game, setup, match_keys(seed, numbers), bots, seating)
    if opening:
        play_opening(batch, match_keys((seed, "opening"), numbers // len(firsts)), opening, follow)
    return batch, seats


def sample_games(
    game: Game, numbers: Sequence[int], bot: Bot | None = None, players: int | None = None
) -> Batch:
    """The same deals every time, with one bot in every seat: by default, a random one."""
    setup, keys = game.setup(players), game_keys(derive_seed("check"), np.array(numbers))
    seating = np.zeros((len(keys), setup.players), np.int64)
    return Batch.start(game, setup, keys, [bot or RandomBot()], seating)


def match_keys(seed: object, numbers: Ints) -> Keys:
    return game_keys(derive_seed("match", seed), numbers)


def _play_until(table: _Table, first: int, last: int, deadline: float | None) -> list[_Played]:
    """Play games `first` to `last - 1` in growing batches, and start none after the deadline.

    A game that has begun is finished unless it stalls, or short games would be over-represented.
    """
    play_some = _play_batch if places_at(table.game, table.setup) > 1 else _play_apart
    if deadline is None:
        return [play_some(table, first, last)]
    most = 1 if any(bot.searches for bot in table.lineup) else table.game.batch_size
    batches, size = list[_Played](), 1
    while first < last and ((started := time.time()) < deadline or not first):
        batches.append(play_some(table, first, min(first + size, last), deadline))
        first, now = first + size, time.time()
        affordable = size * (deadline - now) / max(now - started, 1e-6) / 2
        size = int(np.clip(affordable, 1, min(BATCH_GROWTH * size, most)))
    return batches


def _play_batch(match: _Table, first: int, last: int, deadline: float = inf) -> _Played:
    game, setup, lineup, seed, opening = match
    batch, seats = start_match(game, setup, lineup, seed, np.arange(first, last), opening)
    final = play(replace(batch, deadline=deadline))
    scores = teams_at(game, setup).pooled(final_scores(game, final))
    return _Played(
        np.arange(first, last),
        np.take_along_axis(game.win_shares(final), seats, axis=1),
        np.take_along_axis(scores, seats, axis=1),
        int(np.count_nonzero(~game.over(final))),
    )


def _play_apart(match: _Table, first: int, last: int, deadline: float = inf) -> _Played:
    """Each bot plays the same deals alone, and the best score on a deal wins that deal."""
    alone = (match._replace(lineup=[bot]) for bot in match.lineup)
    played = [_play_batch(own, first, last, deadline) for own in alone]
    scores, stalled = np.hstack([own.scores for own in played]), max(own.stalled for own in played)
    return _Played(played[0].numbers, Teams().win_shares(scores), scores, stalled)
