"""The stream of matches that the workers play for a run that learns from every step."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from itertools import count

import numpy as np

from botsys.steps.buffer import REPLAY_CAPACITY
from botsys.training.algorithms.base import Algorithm
from botsys.training.algorithms.experience import Experience, Explorer, gain_experience
from botsys.training.clock import USUAL_MINUTES, Clock
from botsys.training.learners.online_settings import OnlineSettings
from botsys.training.learners.sparring import SparringLearner

GENERATIONS = 12
"""How many generations a run's time is cut into. A kill loses at most one."""
LONGEST_GENERATION = 60
"""The cap on a generation's usual length, in seconds. A long run has more generations."""
PLAY_TO_REST = 6
"""A generation is lengthened until play takes this many times as long as fitting and judging."""
LAG = 2
"""Matches in flight during an update, in a run that reads no clock. It is fixed, so that the result
does not depend on the number of workers."""
MOST_TABLES = 4
"""A match is shared among up to this many table sizes. An update on one size alone would undo much
of what the models had learned of the others."""
MOST_OPTIONS = 500_000
"""The most options in all the steps of a match, which bounds its memory."""
MOST_FEATURES = 5_000_000
"""The same bound on the feature values in those steps."""
MATCH_SHARE = 0.25
"""In a run by the clock, the largest share of a generation's time that one match may take. A match
of few games saves little time, since its games share the cost of each call."""
FIRST_GAMES = 4
"""The games in such a run's match while the time of a game is still unknown."""
HEIRS_SHARE = 0.25
"""The `progress_remaining` at which a run with no clock begins if it inherits trained weights."""
LOGGED_NUMBERS = 10_000_000
"""How many numbers the last generations log in all, unless the replay buffer holds fewer steps.
Together the earlier generations log half as many."""
LOGGED_GENERATIONS = 3
"""How many generations count as the last ones."""


class Matches:
    """Keeps the workers playing, and hands their matches over in the order that they were begun."""

    def __init__(
        self, learner: SparringLearner, settings: OnlineSettings, algorithm: Algorithm
    ) -> None:
        self._learner, self._settings, self._clock = learner, settings, learner.clock
        self._algorithm, self._plan = algorithm, algorithm.plan
        self._begun = deque[tuple[int, Explorer, Callable[[], Experience]]]()
        self._seconds_a_game: dict[str, float] = {}
        """The measured time of a game, keyed by `Explorer.cost`."""
        self._numbers = self._algorithm.progress.numbers
        before = learner.saved.history[-1].seconds if learner.saved.history else 0
        self._whole = before + (self._clock.left_to_learn if self._clock else 0)
        self._generation_seconds = min((self._whole - before) / GENERATIONS, LONGEST_GENERATION)
        self._usual_seconds = self._generation_seconds
        self._stopped: float | None = None
        self.last = self._settings.generations
        """The run's last generation. A run by the clock estimates it again as each one begins."""

    def play(
        self, generation: int, entries: list[int], rng: np.random.Generator
    ) -> Iterator[tuple[int, Experience, float]]:
        """Each match's entry of the pool, its steps, and the share of the run that is left."""
        learner, settings, clock = self._learner, self._settings, self._clock
        deadline = self._plan_generation(generation, clock) if clock else None
        entries, left = rng.permutation(entries).tolist(), self.last - generation
        to_log, first = self.logged_steps(generation), 0

        def remaining() -> float:
            """The share of the run that is left, which sets the learning rate and the exploration.

            A run with inherited weights starts part of the way in, so as not to undo them.
            """
            is_heir = "inherited" in self._numbers
            if clock:
                return clock.left_to_learn / max(self._whole + 60 * USUAL_MINUTES * is_heir, 1e-9)
            assert settings.games
            share = (left + 1 - first / settings.games) / settings.generations
            return share * HEIRS_SHARE if is_heir else share

        for number in count():
            if number and (time.monotonic() > deadline if deadline else first == settings.games):
                break
            explorer = self._algorithm.explorer(remaining(), None)
            entry = entries[number % len(entries)]
            sizes = learner.pool[entry].players
            tables = min(len(sizes) if len({*sizes}) > 1 else 1, MOST_TABLES)
            games = self._size(explorer, first, tables)
            logged = min(games, -(-max(to_log, 0) // int(self._game_length)))
            match = learner.match(generation, entry, explorer, range(first, first + games), rng)
            parts = match.at_tables(rng.permutation(sizes)[: min(tables, games)].tolist())
            self._begun.append(
                (entry, explorer, learner.workers.submit(gain_experience, parts, logged))
            )
            first, to_log = first + games, to_log - int(logged * self._game_length)
            while len(self._begun) > (learner.workers.count if clock else LAG):
                yield *self._finish(), remaining()
        # By the clock, workers may play on while this generation is fitted and judged.
        while self._begun and not (clock and left):
            yield *self._finish(), remaining()
        self._stopped = time.monotonic()

    def logged_steps(self, generation: int) -> int:
        last, plan = self.last, self._plan
        # An option is logged with a name, a chance and its features.
        numbers = len(self._learner.game.features) + plan.breadth * (4 + plan.option_features)
        steps = min(int(LOGGED_NUMBERS / numbers), REPLAY_CAPACITY)
        if self._clock:  # A short run has no time to write them all.
            steps = int(steps * min(self._clock.minutes / USUAL_MINUTES, 1))
        if generation > max(last - LOGGED_GENERATIONS, 0):
            return steps // LOGGED_GENERATIONS
        return max(steps // (2 * max(last if generation else 0, GENERATIONS)), 1)

    @property
    def most_picks(self) -> float:
        """The most picks that one match may have, so that its steps fit in memory."""
        plan = self._plan
        features = len(self._learner.game.features) + plan.breadth * plan.option_features
        return min(MOST_OPTIONS / plan.breadth, MOST_FEATURES / max(features, 1))

    def dearest_games(self) -> float:
        """How many games of the slowest kind the workers play in a generation."""
        seconds = self._generation_seconds * self._learner.workers.count
        return seconds / max(self._seconds_a_game.values(), default=seconds)

    def measure(self, explorer: Explorer, experience: Experience) -> None:
        games = experience.played.games
        self._seconds_a_game[explorer.cost] = experience.seconds / games
        self._numbers["game length"] = max(experience.picks / games, 1)

    def _plan_generation(self, generation: int, clock: Clock) -> float:
        """Share out the time that is left, and say when this generation's play must stop."""
        now, seconds = time.monotonic(), clock.left_to_learn
        rest = now - self._stopped if self._stopped else 0
        if self._learner.is_open_ended:
            each = max(self._usual_seconds, (PLAY_TO_REST + 1) * rest, 1e-3)
            self.last = generation + max(round(seconds / each), 1) - 1
        self._generation_seconds = seconds / (self.last - generation + 1)
        return now + self._generation_seconds - rest * (generation < self.last)

    @property
    def _game_length(self) -> float:
        return self._numbers.get("game length", self._plan.game_length)

    def _size(self, explorer: Explorer, first: int, tables: int) -> int:
        algorithm = self._algorithm
        fewest = algorithm.fewest_games * (1 + tables) // 2
        games = max(algorithm.match_steps(explorer) / self._game_length, fewest)
        games = max(int(min(games, self.most_picks / self._game_length)), 1)
        if self._settings.games:
            whole, left = self._settings.games * self.last, self._settings.games - first
            games = min(games, max(whole // algorithm.fewest_updates, algorithm.fewest_games))
            return left if left < 1.5 * games else games
        if seconds := self._seconds_a_game.get(explorer.cost):
            return int(np.clip(MATCH_SHARE * self._generation_seconds / seconds, 2, games))
        return FIRST_GAMES

    def _finish(self) -> tuple[int, Experience]:
        entry, explorer, result = self._begun.popleft()
        self.measure(explorer, experience := result())
        return entry, experience
