"""Truncated rollouts (Tesauro and Galperin, 1996), for games with luck, secrets or more seats.

The likeliest options are each played on in the same sampled deals and on the same dice, by the bot
itself in every seat, until its turn has come round again. The value model scores the position
there. A rollout is noisy, so the bot leaves its first choice only for one that is clearly better.
"""

import random
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from botsys.decisions.picks import Origin, Picks
from botsys.engine.bot import Bot
from botsys.engine.game import Game
from botsys.engine.lookahead import Lookahead
from botsys.engine.luck import game_keys
from botsys.engine.play import Batch, play
from botsys.engine.rules import NOT_ASKED
from botsys.models.valuation import Valuation
from botsys.search.critic import stakes
from botsys.support.arrays import Bools, Floats, Ints, States

MOST_OPTIONS = 4
LEAST_CHANCE = 0.002
"""Options that the bot all but rules out are not tried."""
CAUTION = 1.0
"""Standard errors by which another option must beat the first choice."""


class Playing(NamedTuple):
    """How a bot's rollouts are played."""

    bot: Bot
    """The rollout policy, which plays every seat."""
    worth: Callable[[Picks], Floats]
    """Gives the value, to the searching seat, of the positions at which rollouts stop."""
    deals: int = 16
    """How many determinizations are sampled and played in one batch."""
    loyalty: float = 0.04
    """The extra lead that an option needs for each nat by which it is less likely than the first
    choice. It allows for the value model's bias, which no number of deals averages away."""


def worth_trying(chances: Floats) -> Ints:
    """The options to roll out, the likeliest first."""
    ranked = np.argsort(-chances, kind="stable")[:MOST_OPTIONS]
    options: Ints = ranked[chances[ranked] >= min(LEAST_CHANCE, chances.max())]
    return options


def rollouts(
    game: Game,
    look: Lookahead[Any],
    playing: Playing,
    valuation: Valuation,
    position: Any,
    chances: Floats,
    key: int,
    budget: int,
    is_late: Callable[[], bool],
) -> int:
    """The best option, after about `budget` moves."""
    bot, worth, count, loyalty = playing
    options = worth_trying(chances)
    rng, seat, laps = random.Random(key), look.mover(position), []
    while len(options) > 1 and budget > 0 and not is_late():
        deals = [look.determinize(position, seat, rng) for _ in range(count)]
        which = np.arange(count).repeat(len(options))
        states = game.copy(look.batch(deals), which)
        seating = np.zeros(game.asked(states[:1]).shape, np.int64).repeat(len(which), axis=0)
        batch = Batch(game, states, game_keys(rng.getrandbits(63), which), [bot], seating)
        values, moves = _play_on(batch, seat, np.tile(options, count), worth)
        laps.append(values.reshape(count, -1))
        budget -= moves
    if not laps:
        return int(options[0])
    values = np.concatenate(laps)
    gains = values - values[:, :1]
    errors = gains.std(axis=0, ddof=1) / np.sqrt(len(gains))
    doubts = loyalty * valuation.scale * np.log(chances[options[0]] / chances[options])
    return int(options[np.argmax(gains.mean(axis=0) - CAUTION * errors - doubts)])


def _play_on(
    batch: Batch, seat: int, choices: Ints, worth: Callable[[Picks], Floats]
) -> tuple[Floats, int]:
    """What each game is worth to the seat after its choice, and how many moves that took."""
    game, counts = batch.game, list[int]()

    def has_come_round(states: States) -> Bools:
        counts.append(len(states))
        is_far_enough = len(counts) >= batch.seating.shape[1]
        has_come: Bools = (game.asked(states)[:, seat] != NOT_ASKED) & is_far_enough
        return has_come

    opening = np.full(batch.seating.shape, -1)
    opening[:, seat] = choices
    final = play(batch, opening=opening, until=has_come_round)
    values, over, asked = np.empty(len(final)), game.over(final), game.asked(final)[:, seat]
    if over.any():
        values[over] = stakes(game, final[over])[:, seat]
    for topic in np.unique(asked[~over]).tolist():
        rows = np.flatnonzero(~over & (asked == topic))
        seats = np.full(len(rows), seat)
        if batch.bots[0].takes_whole_answers(game.topics[topic]):
            game.offer_whole_answers(final, rows)
        picks = game.picks(final, topic, rows, seats)
        picks.origin = Origin(final, rows, seats, batch.keys)
        values[rows] = worth(picks)
    return values, sum(counts)
