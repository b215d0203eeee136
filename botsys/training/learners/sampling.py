"""Generations of self-play in which only a logged sample of the steps is learned from."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from botsys.bots.trained import route
from botsys.engine.play import play
from botsys.learning.trainer import Trainer
from botsys.steps.buffer import REPLAY_CAPACITY
from botsys.steps.step import LearningStep
from botsys.training.learners.sparring import SparringLearner
from botsys.training.match import LEARNER, Match, split
from botsys.training.played import Played, rewards_of, steps_of
from botsys.training.playouts.forecast import Forecast
from botsys.training.playouts.legs import part_of, play_in_legs
from botsys.training.playouts.reservoir import Reservoir
from botsys.training.playouts.values import play_out
from botsys.training.settings import SamplingSettings

BOOTSTRAP_GAMES = 1000
LEGS_FOR_A_STEP = 2
"""How many legs are replayed, to sample steps from, for each step that is kept."""


class SamplingLearner(SparringLearner):
    settings: SamplingSettings
    most_steps = REPLAY_CAPACITY
    """The most steps that one generation logs."""

    def generations(self) -> range:
        return range(len(self.saved.history), self.settings.generations + 1)

    def play(self, generation: int) -> Iterator[Played]:
        """Let the curriculum pick the matches, and play them. Its picks are steps too."""
        settings = self.settings
        games = settings.games if generation else min(settings.games, BOOTSTRAP_GAMES)
        count = min(max(settings.matches, games // self.game.batch_size), games)
        quota = max(int(min(settings.steps_per_game * games, self.most_steps) / count), 1)
        beginner = self.teacher if self.saved.teacher else self.roster.get("random")
        learner = self.bot(self.models) if generation else beginner
        entries, rng = self.draw_entries(generation, count)
        jobs = [
            (self.match(generation, entry, learner, numbers, rng), quota, settings.playouts)
            for entry, numbers in zip(entries, split(games, count), strict=True)
        ]
        played, lost = zip(*self.workers(play_and_sample, jobs), strict=True)
        yield Played.join([*played, self.curriculum.record(generation, entries, lost)])


def play_and_sample(match: Match, quota: int, playouts: int) -> tuple[Played, float]:
    """Play the match, and label a sample of its steps by playouts. Also gives the losing rate."""
    game, rng = match.game, np.random.default_rng(match.seed)
    batch = match.start(rng)
    reservoir = Reservoir(game, match.trainers, quota, rng, prefer_doubt=playouts > 0)
    watched, owners, forecast = batch, np.arange(len(match.games)), None
    if playouts and (pauses := game.pauses):
        starts, owners = play_in_legs(batch, pauses)
        own = batch.seating == LEARNER
        forecast = Forecast(pauses, starts, owners, own, game.payoffs(batch.states))
        legs = rng.permutation(len(owners))[: LEGS_FOR_A_STEP * quota]
        watched, owners = part_of(batch, owners[legs], starts[legs]), owners[legs]
    play(watched, reservoir.watch, until=forecast.pauses.reached if forecast else None)
    final = batch.states
    rewards = rewards_of(game.payoffs(final))

    steps: dict[Trainer, list[LearningStep]] = defaultdict(list)
    for topic, kept in reservoir.by_topic():
        picks = game.picks(kept.states, topic, np.arange(len(kept)), kept.seats)
        chances = match.learner.probabilities(picks)
        results = play_out(watched, kept, picks, chances, playouts, forecast, match.horizon, rng)
        results = results.round(4)
        trainer = route(match.trainers, picks.topic)
        assert trainer is not None
        games = owners[kept.games]
        earned, games = rewards[games, kept.seats], match.games.start + games
        steps[trainer] += steps_of(
            picks, chances, kept.choices, earned, games, kept.seats, results if playouts else None
        )
    played = Played.of(steps, match.generation, len(final))
    return replace(played, stalled=match.stalled(final)), match.losing_rate(final)
