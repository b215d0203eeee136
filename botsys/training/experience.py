"""One match in which every step teaches. It yields steps for the value model and for policies."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from botsys.bots.planning import InstantBot, Weighed
from botsys.bots.trained import route
from botsys.decisions.picks import Picks
from botsys.engine.bot import Bot, RandomBot, explored
from botsys.engine.play import Answers, play
from botsys.engine.rules import final_scores
from botsys.learning.options import FitOptions
from botsys.learning.results import ResultTrainer
from botsys.learning.trainer import Trainer
from botsys.learning.value import PositionValueTrainer
from botsys.models.model import softmax
from botsys.models.valuation import Valuation
from botsys.search.results import result_states, turn_states
from botsys.steps.table import StepTable
from botsys.support.arrays import Floats, Ints
from botsys.training.match import Match
from botsys.training.played import Played
from botsys.training.recorder import Recorder, Taken


@dataclass(frozen=True)
class Experience:
    tables: dict[str, StepTable]
    """By trainer."""
    played: Played
    """What is to be logged."""
    losing_rate: float
    picks: int
    """Of all seats."""


@dataclass(eq=False)
class Actor(Bot):
    """The learner in play. It notes what it saw of its last picks, for `record` to keep."""

    bot: InstantBot
    value: PositionValueTrainer
    valuation: Valuation
    teacher: Bot | None
    """Who chooses in its place, if anyone."""
    takes_dominant = True

    @abstractmethod
    def record(self, recorder: Recorder, trainer: Trainer, taken: Taken) -> None:
        """Keep the picks that it has just answered."""

    @abstractmethod
    def finish(
        self, recorder: Recorder, rewards: Floats, options: FitOptions
    ) -> dict[str, StepTable]:
        """The match's steps, by trainer."""

    def _positions(self, states: Floats, taken: Taken) -> Taken:
        only_option = np.ones((len(states), 1)), np.zeros(len(states), np.int64)
        return Taken(self.value.picks(states), *only_option, taken.games, taken.seats)


@dataclass(eq=False)
class ValueActor(Actor):
    """Goes by the value of each option's result or, with chance `epsilon`, takes any."""

    epsilon: float
    temperature: float
    """At which it samples by value, so that options which are nearly as good get played too."""
    symmetries: Ints
    """Orders of the features, through which the value model is shown the positions in turn."""
    imitated: int = 4
    """The policies, which only imitate it, are given one game in this many."""

    def probabilities(self, picks: Picks) -> Floats:
        if picks.topic.dominant:
            return self.bot.probabilities(picks)
        self._weighed = self.bot.weigh(picks) if self.bot.critic else self._all_equal(picks)
        if self.teacher:
            self._greedy = chances = self.teacher.probabilities(picks)
        else:
            self._greedy = softmax(self._weighed.values.copy(), picks.legal, 0)
            chances = softmax(self._weighed.values.copy(), picks.legal, self.temperature)
        return explored(chances, picks, self.epsilon)

    def record(self, recorder: Recorder, trainer: Trainer, taken: Taken) -> None:
        values, rows, states, ends = self._weighed
        chosen, best = (np.arange(len(values)), taken.choices), values.max(axis=1)
        forgone = np.where(values[chosen] < best, best, np.nan)
        positions = self._positions(states[rows[chosen]], taken)._replace(values=forgone)
        # The end of a game has no features to learn from, and its reward says all.
        if (ends := ends[rows[chosen]]).any():
            positions = positions.among(np.flatnonzero(~ends))
        recorder.add(self.value, positions)
        greedy = taken._replace(chances=self._greedy, values=best)
        recorder.add(trainer, greedy.among(np.flatnonzero(taken.games % self.imitated == 0)))

    def finish(
        self, recorder: Recorder, rewards: Floats, options: FitOptions
    ) -> dict[str, StepTable]:
        tables, (count, width) = recorder.tables(rewards), self.symmetries.shape
        if steps := tables.get(self.value.name):
            for turn, order in enumerate(self.symmetries[1:], 1):
                own = steps.state[turn::count]
                own[:, :width] = own[:, order]
        return tables

    def _all_equal(self, picks: Picks) -> Weighed:
        """What it makes of the options before it has a model."""
        look = self.bot.game.look_ahead
        assert look and picks.origin
        results = look.results(*look.imagined(picks.origin))
        states = result_states(look, self.value, self.valuation, results)
        return Weighed.of(picks, results, np.zeros(len(states)), states)


@dataclass(eq=False)
class PolicyActor(Actor):
    """Samples from its policy."""

    with_results: Sequence[ResultTrainer]
    """The policies that act, if they are to see each option's result."""

    def __post_init__(self) -> None:
        self._acting: list[tuple[str, int]] = []

    def probabilities(self, picks: Picks) -> Floats:
        plain = route([each.plain for each in self.with_results], picks.topic)
        self._seeing = next((each for each in self.with_results if each.plain is plain), None)
        if self._seeing is None or picks.topic.dominant:
            return (self.teacher or self.bot).probabilities(picks)
        self._picks = self.bot.with_results(self._seeing, picks)
        if self._seeing.name not in self.bot.models.models:
            return (self.teacher or RandomBot()).probabilities(picks)
        return self.bot.chances(self._seeing, self._picks)

    def record(self, recorder: Recorder, trainer: Trainer, taken: Taken) -> None:
        states = turn_states(self.bot.game, self.value, self.valuation, taken.picks)
        recorder.add(self.value, self._positions(states, taken))
        recorder.add(trainer, taken)
        if self._seeing:
            recorder.add(self._seeing, taken._replace(picks=self._picks))
        self._acting.append((trainer.name, len(states)))

    def finish(
        self, recorder: Recorder, rewards: Floats, options: FitOptions
    ) -> dict[str, StepTable]:
        """Policies learn from λ-returns, which are far less noisy than the final rewards."""
        tables, critic = recorder.tables(rewards), self.bot.critic
        acting, self._acting = self._acting, []
        if not critic or not tables:
            return tables
        values, returns = self.value.returns(critic.model, tables[self.value.name], options)
        names, counts = zip(*acting, strict=True)
        deciders = np.repeat(names, counts)
        for trainer in recorder.taken.keys() - {self.value}:
            own = (
                deciders == (trainer.plain if isinstance(trainer, ResultTrainer) else trainer).name
            )
            recorder.set_values(trainer, values[own])
            tables[trainer.name] = replace(
                tables[trainer.name], rewards=returns[own], values=values[own]
            )
        return tables


def gain_experience(match: Match, options: FitOptions, logged: int) -> Experience:
    """Play the match, whose learner is an Actor. The first `logged` games are for the logs."""
    actor, recorder, counts = match.learner, Recorder(match), list[int]()
    assert isinstance(actor, Actor)

    def watch(answers: Answers) -> None:
        counts.append(len(answers.picks))
        if trainer := recorder.trainer_of(answers):
            actor.record(recorder, trainer, Taken.of(answers))

    final = play(match.start(np.random.default_rng(match.seed)), watch)
    scores = final_scores(match.game, final)
    rewards = actor.valuation.rewards(scores)
    if actor.valuation.goal == "win":  # Scores alone may not say who won.
        shares = match.game.win_shares(final)
        differs = ~np.isclose(shares, actor.valuation.teams.win_shares(scores)).all(axis=1)
        rewards[differs] = 2 * shares[differs] - 1
    rewards = rewards if actor.valuation.goal == "score" else rewards.round(4)
    tables = actor.finish(recorder, rewards, options)
    played = Played.of(recorder.steps(rewards, logged) if logged else {}, match.generation)
    learned = len(tables.get(actor.value.name, ()))
    played = replace(played, games=len(final), steps=learned, stalled=match.stalled(final))
    return Experience(tables, played, match.losing_rate(final), sum(counts))
