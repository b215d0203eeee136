"""Random openings, for matches that would otherwise play the same few games again and again."""

from collections.abc import Callable
from dataclasses import replace
from zlib import crc32

import numpy as np

from botsys.decisions.picks import Picks
from botsys.engine.bot import Bot, RandomBot
from botsys.engine.game import Game
from botsys.engine.luck import derive_seed, game_keys
from botsys.engine.play import RANDOM_GAMES, Answers, Batch, Transition, play
from botsys.engine.rules import Setup
from botsys.support.arrays import Bools, Floats, Keys, States

FEW_GAMES, ENOUGH_OPENINGS = 4, 300


class FirstOption(Bot):
    """Takes the first legal option. It replaces slow bots in the probe for repeating games."""

    def probabilities(self, picks: Picks) -> Floats:
        chances = np.zeros((len(picks), picks.legal.shape[1]))
        chances[np.arange(len(picks)), picks.legal.argmax(axis=1)] = 1
        return chances


class _EnoughError(Exception):
    """Ends a batch whose games are already known to differ."""


def games_differ(batch: Batch, few: int) -> bool:
    """Whether more than `few` of the games differ, in seating, views, choices or final scores."""
    sums = [crc32(row.tobytes()) for row in batch.seating]

    def watch(answers: Answers) -> None:
        picks = np.column_stack([answers.picks.state, answers.seats, answers.choices])
        for game, pick in zip(answers.games[answers.rows].tolist(), picks, strict=True):
            sums[game] = crc32(pick.tobytes(), sums[game])

    def follow(move: Transition) -> None:
        if len({*sums}) > few:
            raise _EnoughError

    try:
        final = play(batch, watch, follow=follow)
    except _EnoughError:
        return True
    over = batch.game.over(final)
    scores = np.where(over[:, None], batch.game.scores(final), 0)
    return len({crc32(row.tobytes(), own) for row, own in zip(scores, sums, strict=True)}) > few


def opening_length(game: Game, setup: Setup, step: int = 1) -> int:
    """How many random picks give ENOUGH_OPENINGS different openings, up to half of a game.

    The result is a multiple of `step`, or 0 if even half of a game gives too few openings.
    """
    keys = game_keys(derive_seed("opening length"), np.arange(RANDOM_GAMES))
    seating = np.zeros((len(keys), setup.players), np.int64)
    log_options: list[list[float]] = [[] for _ in keys]

    def watch(answers: Answers) -> None:
        own = -np.log(answers.probabilities.max(axis=1))
        for game, log in zip(answers.games[answers.rows].tolist(), own.tolist(), strict=True):
            log_options[game].append(log)

    play(Batch.start(game, setup, keys, [RandomBot()], seating), watch)
    picks, openings = 0, 1.0
    while openings < ENOUGH_OPENINGS and picks + step <= np.mean([*map(len, log_options)]) / 2:
        picks += step
        openings = np.exp(np.mean([sum(own[:picks]) for own in log_options]))
    return picks if openings > FEW_GAMES + 0.5 else 0


def play_opening(
    batch: Batch, keys: Keys, picks: int, follow: Callable[[Transition], None] | None = None
) -> None:
    """Make this many random picks in place, and finish any decision that they have begun."""
    game, made = batch.game, 0

    def is_done(states: States) -> Bools:
        nonlocal made
        made += 1
        return (made >= picks) & ~game.is_mid_decision(states)

    seating = np.zeros_like(batch.seating)
    at_random = replace(batch, keys=keys, bots=[RandomBot()], seating=seating)
    play(at_random, follow=follow, until=is_done)
