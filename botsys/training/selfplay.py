"""One match of a generation: play it, keep some of the learner's steps, and play those out."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from botsys.bots.trained import route
from botsys.decisions.picks import Picks
from botsys.engine.bot import Bot
from botsys.engine.game import Game
from botsys.engine.luck import game_keys
from botsys.engine.play import Batch, play
from botsys.engine.rules import Setup
from botsys.learning.trainer import Trainer
from botsys.steps.step import LearningStep, LoggedDecision
from botsys.steps.table import StepTable
from botsys.support.arrays import Floats, Ints
from botsys.training.forecast import Forecast
from botsys.training.playouts import play_out
from botsys.training.sampler import LEARNER, Moments, Sampler


@dataclass(frozen=True)
class Match:
    """Everything that a worker needs, so that it can be on another machine."""

    game: Game
    setup: Setup
    trainers: Sequence[Trainer]
    learner: Bot
    opponents: Sequence[Bot]
    """Each other seat of each game draws one of these. The learner may be among them."""
    generation: int
    games: range
    steps: int
    playouts: int
    seed: int
    scattered: float = 0


@dataclass(frozen=True)
class Played:
    """Steps by trainer, ready for the log and for the fit, so that workers do the converting."""

    lines: dict[str, bytes]
    tables: dict[str, StepTable]
    win_rate: float

    @classmethod
    def of(cls, steps: Mapping[Trainer, list[LearningStep]], win_rate: float = 0) -> "Played":
        return cls(
            {t.name: b"".join(step.to_line() for step in own) for t, own in steps.items()},
            {t.name: StepTable.of(own, t.layout.columns) for t, own in steps.items()},
            win_rate,
        )


def self_play(match: Match) -> Played:
    game, rng = match.game, np.random.default_rng(match.seed)
    batch, own_seats = seat(match, rng)
    game.scatter(batch.states[: int(match.scattered * len(match.games))], rng)
    sampler = Sampler(game, match.trainers, match.steps, rng, prefer_doubt=match.playouts > 0)
    cut_short = game.pauses if match.playouts else None
    forecast = Forecast(cut_short, batch.seating == LEARNER) if cut_short else None
    final = play(batch, sampler.watch, follow=forecast.follow if forecast else None)
    if forecast:
        forecast.fit(game.payoffs(final), rng)
    shares = game.win_shares(final)
    # GEMP's reward, and so the logs': from -1 for a loss to 1 for a win.
    rewards = np.round(2 * game.payoffs(final) - 1, 4)

    steps: dict[Trainer, list[LearningStep]] = defaultdict(list)
    for topic, moments in sampler.by_topic():
        picks = game.picks(moments.states, topic, np.arange(len(moments)), moments.seats)
        chances = match.learner.probabilities(picks)
        results = play_out(batch, moments, picks, chances, match.playouts, forecast, rng)
        trainer = route(match.trainers, picks.topic)
        assert trainer is not None
        steps[trainer] += _steps(match, moments, picks, chances, results, rewards)
    return Played.of(steps, float(shares[np.arange(len(shares)), own_seats].mean()))


def seat(match: Match, rng: np.random.Generator) -> tuple[Batch, Ints]:
    """The match's games, and the seat in each that is sure to be the learner's."""
    bots = [match.learner, *(bot for bot in match.opponents if bot is not match.learner)]
    indexes = [[id(other) for other in bots].index(id(bot)) for bot in match.opponents]
    numbers = np.array(match.games)
    seating = rng.choice(indexes, (len(numbers), match.setup.players))
    own_seats = numbers % match.setup.players
    seating[np.arange(len(numbers)), own_seats] = LEARNER
    keys = game_keys(match.seed, numbers)
    return Batch.start(match.game, match.setup, keys, bots, seating), own_seats


def _steps(
    match: Match, moments: Moments, picks: Picks, chances: Floats, results: Floats, rewards: Floats
) -> Iterator[LearningStep]:
    legal = np.broadcast_to(picks.legal, chances.shape)
    states, choices, games = picks.state.tolist(), moments.choices.tolist(), moments.games.tolist()
    own_rewards = rewards[moments.games, moments.seats].tolist()
    all_chances, all_results = chances.tolist(), results.round(4).tolist()
    for pick, mask in enumerate(legal.tolist()):
        open_options = [option for option, is_legal in enumerate(mask) if is_legal]
        labels = picks.options_of(pick)
        decision = LoggedDecision(
            picks.topic.name, picks.topic.kind, tuple(labels[option] for option in open_options)
        )
        if picks.candidates is not None:
            rows = picks.candidates[pick % len(picks.candidates)]
            decision.candidates = rows[open_options].tolist()
        # NaN, for an option that was not played out, is written as null.
        playouts = [all_results[pick][option] for option in open_options]
        yield LearningStep(
            states[pick],
            labels[choices[pick]],
            own_rewards[pick],
            decision,
            generation=match.generation,
            game=match.games[games[pick]],
            probabilities=[float(f"{all_chances[pick][option]:.4g}") for option in open_options],
            playouts=playouts if match.playouts else None,
        )
