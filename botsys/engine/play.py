"""The one loop that plays every game: ask, decide, step."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import inf
from typing import NamedTuple

import numpy as np

from botsys.decisions.picks import Origin, Picks
from botsys.engine.bot import Bot, RandomBot
from botsys.engine.deadline import give_way
from botsys.engine.luck import derive_seed, draw, fold, game_keys
from botsys.engine.rules import MAX_MOVES, Rules, Setup
from botsys.support.arrays import Bools, Floats, Ints, Keys, States
from botsys.support.compiled import kernel
from botsys.support.errors import BotsysError

RANDOM_GAMES = 24
STALL, LEAST_LIMIT = 20, 200
"""A game has stalled after STALL times the picks of the longest random game, or LEAST_LIMIT if
that is more."""
DRAGGING = 2
"""The same factor once a deadline has passed, in a game that is played to win."""


@dataclass
class Batch:
    """Games in progress, and who sits in them."""

    game: Rules
    states: States
    keys: Keys
    bots: Sequence[Bot]
    seating: Ints
    """(games, seats): an index into `bots`."""
    most_picks: int | None = None
    """Games stop after this many picks, even unfinished. If None, an endless game is an error."""
    deadline: float = inf
    """After this `time.time()`, games that look likely to stall are stopped."""

    @classmethod
    def start(
        cls, game: Rules, setup: Setup, keys: Keys, bots: Sequence[Bot], seating: Ints
    ) -> "Batch":
        states = _dealt(game, setup, keys, bots, seating)
        return cls(game, states, keys, bots, seating, pick_limit(game, setup))

    def is_cut_off(self, picks: int) -> bool:
        """Whether games stop after this many picks, to be scored as they stand."""
        if self.most_picks is None or self.game.most_picks or self.game.plays_for == "score":
            return picks == self.most_picks
        is_long = picks > max(self.most_picks * DRAGGING // STALL, LEAST_LIMIT)
        return picks == self.most_picks or (is_long and time.time() > self.deadline)


class Answers(NamedTuple):
    """One bot's answers on one topic, with the states in which it was asked."""

    states: States
    rows: Ints
    """Where each answer's game is in `states`, which drops finished games as play goes on."""
    games: Ints
    """For each row of `states`, its game's place in the batch."""
    seats: Ints
    bot: int
    picks: Picks
    probabilities: Floats
    choices: Ints


class Transition(NamedTuple):
    """What `Game.step` is about to be given. `games` is as in `Answers`."""

    states: States
    choices: Ints
    luck: Keys
    games: Ints


def play(
    batch: Batch,
    watch: Callable[[Answers], object] | None = None,
    opening: Ints | None = None,
    follow: Callable[[Transition], None] | None = None,
    until: Callable[[States], Bools] | None = None,
    watched: int | None = None,
) -> States:
    """Play the batch to its end, in place, and return its final states.

    `watch` sees every answer that a bot is asked for. If it reads the features of one bot's picks
    only, that is `watched`. `opening` is (games, seats) of choices that overrule the bots' in the
    first move, wherever it is not negative. `follow` sees every move, and may change its choices.
    A game for which `until` is true after a move stops there.
    """
    game, bots = batch.game, batch.bots
    states, keys, seating = batch.states, batch.keys, batch.seating
    undisturbed = opening is None and not (watch or follow or until)
    if undisturbed and game.sprint(states, keys, bots, seating):
        return states
    games = np.arange(len(states))
    for move in range((batch.most_picks or MAX_MOVES) + 1):
        give_way()
        done = game.over(states) | until(states) if until and move else game.over(states)
        if batch.is_cut_off(move):
            done = np.ones_like(done)
        # Finished games stand still, so they can wait until dropping them is worth the copying.
        if np.count_nonzero(done) >= (1 if until else len(done) / 4):
            batch.states[games[done]] = states.compress(done, axis=0)
            if done.all():
                return batch.states
            left = np.flatnonzero(~done)
            states, seating = states.take(left, axis=0), seating.take(left, axis=0)
            keys, games = keys[left], games[left]
            opening = None if opening is None else opening[left]

        luck = fold(keys, game.moves(states))
        choices = np.zeros(seating.shape, np.int64)
        asked = game.asked(states)
        all_rows, all_seats, bounds = _group(asked, seating, len(game.topics), len(bots))
        for group, (first, last) in enumerate(pairwise(bounds.tolist())):
            if first == last:
                continue
            topic, bot = divmod(group, len(bots))
            if game.topics[topic].dominant and bots[bot].takes_dominant:
                continue  # It is the first option, which `choices` already holds.
            rows, seats = all_rows[first:last], all_seats[first:last]
            if bots[bot].takes_whole_answers(game.topics[topic]):
                game.offer_whole_answers(states, rows)
            is_read = bots[bot].reads_features or (watch and watched in (None, bot))
            picks = (game.picks if is_read else game.bare_picks)(states, topic, rows, seats)
            picks.origin = Origin(states, rows, seats, luck)
            probabilities = bots[bot].probabilities(picks)
            chosen = draw(probabilities, luck, rows, seats)
            _record(choices, rows, seats, chosen)
            if watch:
                watch(Answers(states, rows, games, seats, bot, picks, probabilities, chosen))
        if opening is not None:
            choices, opening = np.where(opening >= 0, opening, choices), None
        if follow:
            follow(Transition(states, choices, luck, games))
        game.step(states, choices, luck)
    raise endless(game)


def endless(game: Rules) -> BotsysError:
    return BotsysError(
        f"a game of {game.name} is not over after {MAX_MOVES:,} moves; end it at some limit"
    )


def random_games(game: Rules, setup: Setup) -> tuple[States, int]:
    """The final states of a few games played at random, and the picks that the longest took."""
    bots, picks = [RandomBot()], list[Transition]()
    for games in 1, RANDOM_GAMES:  # One alone first, so that an endless game is found out quickly.
        keys = game_keys(derive_seed("random games"), np.arange(games))
        seating = np.zeros((games, setup.players), np.int64)
        states = _dealt(game, setup, keys, bots, seating)
        picks.clear()
        final = play(Batch(game, states, keys, bots, seating, game.most_picks), follow=picks.append)
    return final, len(picks)


def pick_limit(game: Rules, setup: Setup) -> int:
    """The picks after which a game is cut off, since good players may wait each other out."""
    if game.most_picks:
        return game.most_picks
    limits, key = game._pick_limits, str(vars(setup))
    if key not in limits:
        limits[key] = min(max(STALL * random_games(game, setup)[1], LEAST_LIMIT), MAX_MOVES)
    return limits[key]


def _dealt(game: Rules, setup: Setup, keys: Keys, bots: Sequence[Bot], seating: Ints) -> States:
    return game.start(setup, keys, np.array([bot.loadout for bot in bots], dtype=object)[seating])


@kernel
def _group(asked: Ints, seating: Ints, topics: int, bots: int) -> tuple[Ints, Ints, Ints]:
    """Sort the asked seats by topic, then bot: their rows, their seats, each group's bounds."""
    # Seats that are not asked form groups too, ahead of the rest: sorting them beats a branch.
    # Each group has four counters, used in turn, so that no increment waits for the one before.
    flat_asked, flat_seating = asked.ravel(), seating.ravel()
    lanes, free = np.empty(asked.size, np.uint32), np.zeros(4 * (topics + 1) * bots + 1, np.uint32)
    last = 0
    for at in range(len(lanes)):
        lanes[at] = 4 * ((flat_asked[at] + 1) * bots + flat_seating[at]) + (at & 3)
        last = max(last, lanes[at])
    if last >= len(free) - 1:
        raise IndexError("Game.asked gave a number that is no index of Game.topics")
    for lane in lanes:
        free[np.uint32(lane + 1)] += 1
    for at in range(1, len(free)):
        free[at] += free[at - 1]
    bounds = free[4 * bots :: 4].astype(np.int64)
    rows, seats = np.empty(asked.size, np.int64), np.empty(asked.size, np.int64)
    for row in range(asked.shape[0]):
        for seat in range(asked.shape[1]):
            lane = lanes[np.uint64(row * asked.shape[1] + seat)]
            place = free[lane]
            rows[place], seats[place], free[lane] = row, seat, place + 1
    return rows, seats, bounds


@kernel
def _record(choices: Ints, rows: Ints, seats: Ints, chosen: Ints) -> None:
    for pick in range(len(rows)):
        choices[rows[pick], seats[pick]] = chosen[pick]
