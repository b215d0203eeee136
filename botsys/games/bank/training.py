"""Whom BANK's learners practise against, where their games start, and the settings for it."""

import numpy as np

from botsys.engine.practice import Sparring
from botsys.games.bank.rules import POT, ROLL, ROUND, ROUNDS, SAFE_ROLLS, SCORE, TABLE
from botsys.support.arrays import Floats, Ints

NARROW, MID_ROUND = 0.25, 0.3
"""In `scatter`: the share of score gaps that are tiny, and of games that start in mid-round."""

_LENGTHS = (10, 10, 10, 10, 10, 10, 15, 20)
_SMALL, _LARGE = (3, 4, 4, 4, 5), (6, 7, 8, 10, 13, 17, 20)
_CROWD = ("threshold:60..1200", "threshold:100..400", "leader:1..300", "random:0.05..0.5", "self")

POOLS = {
    "bot": (
        # Heads-up it mostly meets itself: whatever it learns from weak rivals, others can exploit.
        Sparring(("self",), (2,), 7, _LENGTHS),
        Sparring(("past",), (2,), 0.5, _LENGTHS),
        Sparring(("threshold:60..1200", "leader", "random"), (2,), 0.7, _LENGTHS),
        # Short playouts favour banking in step with equal rivals, but one who deviates then wins.
        # Only playouts to the end show that.
        Sparring(("self",), _SMALL, 1.5, (10,), horizon=10),
        Sparring(("threshold:120..200",), _SMALL, 1.3, _LENGTHS, scattered=False),
        Sparring(("random",), _SMALL, 1.7, _LENGTHS),
        Sparring(("leader:1..400", "threshold:150..800"), _SMALL, 1, _LENGTHS),
        Sparring(_CROWD, _SMALL, 1.5, _LENGTHS),
        Sparring(_CROWD, _LARGE, 4, _LENGTHS),
        # Playouts to the end are slow, so most of them are left to long runs.
        Sparring(("self",), _SMALL, 13, (10,), horizon=10, since=41),
        Sparring(("self",), (2,), 4, _LENGTHS, since=41),
    ),
    "shark": (
        # A game that starts late has no history to read.
        Sparring(("threshold:70..340",), (2,), 12, (10,), scattered=False),
        # Banking first at level scores pays against thresholds, and costs more against ~bot.
        Sparring(("bot",), (2,), 4, (10,), scattered=False),
        Sparring(("bot",), (2,), 2, _LENGTHS),
        Sparring(("leader", "threshold:340..1200"), (2,), 0.9, _LENGTHS),
        Sparring(("random",), (2,), 1.8, _LENGTHS),
        Sparring(("threshold:80..300",), _SMALL, 3, _LENGTHS, scattered=False),
        Sparring(("random",), _SMALL, 2, _LENGTHS),
        Sparring((*_CROWD, "bot"), _SMALL, 2, _LENGTHS),
        Sparring(_CROWD, _LARGE, 2, _LENGTHS),
    ),
}

TRAINING = {
    "generations": 32,
    "games": 4000,
    "curriculum": "fixed",  # It measures better here than the learned one.
    "matches": 16,
    "scattered": 0.6,  # From level scores good players wait for each other, and little happens.
    "steps_per_game": 1.75,
    "playouts": 12,
    # Self-play cycles round a mixed equilibrium. Optimistic steps and shrinking logits damp that.
    "learning_rate": 6,
    "half_life": 100,
    "optimism": 3,
    "shrink": 0.012,
    "smoothing": 3,
    "judge_games": 2000,
}


def scatter(states: Ints, rng: np.random.Generator) -> None:
    """Start late in the game, at scores from level to thousands apart, and at pots of any size."""

    def between(low: float, high: float, *shape: int) -> Floats:
        return np.exp(rng.uniform(np.log(low), np.log(high), shape))

    games, seats, table = len(states), states.shape[1] - 1, states[:, TABLE]
    rounds = table[:, ROUNDS]
    table[:, ROUND] = rounds - (rounds * rng.random(games) ** 2).astype(np.int64)
    gaps = between(20, 3000, games, 1) * rng.exponential(size=(games, seats))
    gaps /= np.arange(seats, 0, -1)  # As between exponential scores that have been sorted.
    # A lead of a point or two needs its own strategy, and random gaps would seldom be so small.
    gaps = np.where(rng.random(gaps.shape) < NARROW, between(0.3, 40, games, seats), gaps)
    states[:, :TABLE, SCORE] = rng.permuted(gaps.astype(np.int64).cumsum(axis=1), axis=1)
    midway = np.flatnonzero(rng.random(games) < MID_ROUND)
    table[midway, ROLL] = table[midway, SAFE_ROLLS] + 1
    table[midway, POT] = between(15, 3000, len(midway))
