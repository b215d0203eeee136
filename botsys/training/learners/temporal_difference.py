"""Self-play that learns from every step, through a value model.

Where the rules show what each option leads to, the learner takes the one whose result has the best
value, as TD-Gammon did (Tesauro, 1995), and the policies imitate it. Elsewhere a policy acts, and
learns from the value model's advantages by clipped policy gradients.

A generation is many rounds of playing and learning. Both families of model learn from each round,
and a trial says which is published.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from pydantic import Field

from botsys.bots.catalog import companions_of, trainers_of
from botsys.bots.planning import InstantBot, MctsBot, SearchBot
from botsys.engine.bot import Bot, Exploring
from botsys.engine.game import Game
from botsys.engine.practice import Sparring
from botsys.learning import gradient, tabular
from botsys.learning.options import FitOptions, Method
from botsys.learning.results import ResultTrainer
from botsys.learning.trainer import Trainer
from botsys.learning.value import VALUE_TRAINER, PositionValueTrainer
from botsys.models.encoded import EncodedModel
from botsys.models.model import Family, Model
from botsys.models.registry import ModelSet
from botsys.models.valuation import Search, Valuation
from botsys.steps.step import MOST_SEATS
from botsys.steps.table import StepTable
from botsys.support.arrays import Floats
from botsys.support.workers import in_process
from botsys.training.budget import Budget
from botsys.training.choices import choose_family, choose_search
from botsys.training.experience import Actor, Experience, PolicyActor, ValueActor, gain_experience
from botsys.training.folders import RunFolders
from botsys.training.judge import Verdict, against_record, judge
from botsys.training.learners.sparring import SparringLearner, split
from botsys.training.played import Played, join_tables
from botsys.training.settings import GenerationSettings, Settings
from botsys.training.survey import survey
from botsys.training.trials import Trial

USUAL_RATE = 20
"""The learning rate at which gradient descent takes its usual steps."""
FADING = 22
"""Generations over which steps shorten, and the pull toward even odds fades."""
LEAST_PACE = 0.1
MOST_EPSILON, RANDOM_MOVES = 0.12, 4
"""The chance of a move made to explore, and the most that a game should have of those."""
MOST_SECONDS = 174
"""On two cores or more."""
SEARCH_TRIALS = 10
"""Generations between two."""
MOST_BYTES = 420_000
"""For the packed weights of a whole set."""


class TemporalDifferenceSettings(GenerationSettings):
    generations: int = Field(20, ge=0, le=10_000)
    games: int | None = Field(None, ge=1, le=10_000_000)  # type: ignore[assignment]
    """Left out: as many as a generation has time for, by the lengths of the games so far."""
    judge_games: int | None = Field(None, ge=1)  # type: ignore[assignment]
    matches: int = Field(2, ge=1)
    """In each round, and twice as many if there are opponents to pick from."""
    playouts: int = Field(0, ge=0, le=0)
    model_family: Family | None = None
    """Left out: logistic, unless a network is clearly stronger."""
    discount: float = Field(1, ge=0, le=1)
    trace_decay: float | None = Field(None, ge=0, le=1)
    """λ. Left out: 0.5 where the value model acts, and 0.9 where a policy does."""

    @classmethod
    def defaults(cls, game: Game) -> Mapping[str, Any]:
        """A game's settings for playouts would not suit this learner."""
        return {} if game.training.get("playouts") else game.training

    def fit_options(self, generation: int) -> FitOptions:
        # The schedule ignores `generations`, so that a finished run can be resumed for longer.
        left = max(1 - generation / FADING, 0)
        return FitOptions(
            self.method,
            discount=self.discount,
            trace_decay=self.trace_decay,
            pace=self.learning_rate / USUAL_RATE * max(left, LEAST_PACE),
            youth=left,
            emphasis=generation**2 + 1e-3,
        )

    def snapshot_options(
        self, generation: int, trainer: str, starts: Mapping[str, Model]
    ) -> FitOptions:
        """The logged sample is small, so it gets a light touch. The value model has most room."""
        options = super().snapshot_options(generation, trainer, starts)
        by_value = VALUE_TRAINER in starts and starts[VALUE_TRAINER].greedy
        shares = dict.fromkeys(starts, 1.0) | {VALUE_TRAINER: 3.0 * len(starts) if by_value else 1}
        room = int(MOST_BYTES * shares.get(trainer, 1) / sum(shares.values()))
        return replace(options, pace=options.pace / 20, most_bytes=room)

    def usual_pool(self, game: Game, rules: Sequence[str]) -> Sequence[Sparring]:
        """Itself and, in half the games, the author's rule bots. Half are at the usual table."""
        sizes = (*game.players, *[game.usual_players] * max(len(game.players) - 2, 0))
        pool = [Sparring(("self",), sizes, 2)]
        if rules and game.players[-1] > 1:
            pool += [Sparring(tuple(rules), sizes), Sparring(("self", *rules), sizes)]
        return pool


class TemporalDifference(SparringLearner):
    """Its `models` act. Its `understudies` are the other family's, which learn from the same games."""

    schema = TemporalDifferenceSettings
    settings: TemporalDifferenceSettings

    @classmethod
    def trainers_for(cls, folders: RunFolders, settings: Settings) -> Sequence[Trainer]:
        trainers = trainers_of(folders.game, folders.model_set)
        return [
            *trainers,
            *companions_of(folders.game, [t for t in trainers if t.model_set != "*"]),
        ]

    @cached_property
    def budget(self) -> Budget:
        found = survey(self.game, self.table(), self.rules)
        return Budget(found, len(self.game.features), self.notes.get("length", found.length))

    def generations(self) -> range:
        return range(len(self.saved.history), self.settings.generations + 1)

    def play(self, generation: int) -> Iterator[Played]:
        """Rounds of play. The models learn from each while the workers play the next."""
        options, rounds = self.settings.fit_options(generation), self._rounds(generation)
        self._sums: dict[tuple[int, str], tuple[int, Floats]] = {}
        playing = next(rounds, None)
        while playing:
            entries, gained = playing[0], list(playing[1])
            games, lost = sum(e.played.games for e in gained), [e.losing_rate for e in gained]
            self.budget.measure(games, sum(each.picks for each in gained))
            picks = self.curriculum.record(generation, entries, lost)
            playing = next(rounds, None)
            self._learn(join_tables(each.tables for each in gained), options)
            yield Played.join([*(each.played for each in gained), picks])
        self.notes["length"] = self.budget.length

    def fit(self, generation: int) -> dict[str, Model]:
        """The snapshot starts from the chosen family's mean weights over the generation."""
        # For a table both lineages are logistic, and the later one, the average, is kept.
        means = {
            family: self._means(at, models) for at, (family, models) in enumerate(self._lineages())
        }
        trial = Trial(
            self.game,
            self.table(),
            self._valuation,
            ("trial", self.settings.seed, generation),
            self.workers,
        )
        if generation and len(means) > 1:
            self._choose_family(trial, means["logistic"], means["mlp"])
        self.starts = starts = means[self._published_family]
        if value := starts.get(VALUE_TRAINER):
            if (look := self.game.look_ahead) and generation and not generation % SEARCH_TRIALS:
                self.notes["search"] = choose_search(
                    trial, self.budget, look.is_open, self._searching
                )
            starts[VALUE_TRAINER] = replace(value, valuation=self._valuation)
        fitted, picker = super().fit(generation), self.curriculum.trainer.name
        self.models[picker] = fitted[picker]
        return fitted

    def judge(self, generation: int, fitted: Mapping[str, Model]) -> Verdict:
        """Without search, which would cost more than the training. The yardsticks judge too."""
        yardsticks, games = self._yardsticks()
        games = self.settings.judge_games or games
        seed = "judge", self.settings.seed, generation
        verdict = judge(
            self.game, self.table(), self.bot(fitted), None, yardsticks, games, seed, self.workers
        )
        return against_record(verdict, self.saved.published)

    def is_out_of_time(self, seconds: float) -> bool:
        """A run is sized by estimates, and this is for when they were far off."""
        history = self.saved.history
        if len(history) < 2 or not self.generations() or self.settings.games:
            return False
        longest = max(now.seconds - before.seconds for before, now in pairwise(history))
        return seconds + longest > MOST_SECONDS * (2 if self.workers is in_process else 1)

    def bot(self, models: Mapping[str, Model]) -> InstantBot:
        return InstantBot(self.game, self.trainers, ModelSet(None, models))

    def _rounds(self, generation: int) -> Iterator[tuple[list[int], Iterator[Experience]]]:
        """Start each round's matches, and give their picks from the pool. The last one is logged."""
        options, first = self.settings.fit_options(generation), 0
        if self._is_tabular and options.trace_decay is None:
            options = replace(options, trace_decay=1)  # A value that lags would widen its circles.
        for games, is_last in self.budget.rounds(generation, self.settings.games):
            count = min(self.settings.matches * min(len(self.pool), 2), games)
            entries, rng = self.draw_entries(generation, count, first)
            actor, logged = self._actor(), self.budget.logged_games(count) if is_last else 0
            jobs = [
                (self.match(generation, entry, actor, numbers, rng), options, logged)
                for entry, numbers in zip(entries, split(games, count, first), strict=True)
            ]
            yield entries, self.workers(gain_experience, jobs)
            first += games

    def _learn(self, tables: Mapping[str, StepTable], options: FitOptions) -> None:
        self._latest = tables
        for lineage, (family, models) in enumerate(self._lineages()):
            for trainer in self.trainers:
                if not (steps := tables.get(trainer.name)):
                    continue
                start = models.get(trainer.name) or self._new_model(trainer, steps, family)
                method, needs_all = self._lesson(trainer, is_understudy=bool(lineage))
                steps = steps if needs_all else _some_of(steps)
                model = trainer.partial_fit(steps, replace(options, method=method, start=start))
                count, total = self._sums.get((lineage, trainer.name), (0, 0.0))
                self._sums[lineage, trainer.name] = count + 1, total + model.weights
                models[trainer.name] = model

    def _lesson(self, trainer: Trainer, is_understudy: bool) -> tuple[Method, bool]:
        """How a model learns, and whether it needs all of a round's steps."""
        survey = self.budget.survey
        if trainer.name == VALUE_TRAINER:
            # Without a board to find patterns on, either family's may come to act.
            return "advantages", not is_understudy or (
                survey.by_value and not self.game.board_layouts
            )
        sees_enough = isinstance(trainer, ResultTrainer) == survey.with_results
        if sees_enough and not (is_understudy or survey.by_value):
            return "advantages", True
        return "imitation", self._is_tabular or (survey.by_value and not is_understudy)

    def _new_model(self, trainer: Trainer, steps: StepTable, family: Family) -> EncodedModel:
        survey, is_value = self.budget.survey, trainer.name == VALUE_TRAINER
        if self._is_tabular and not is_value:
            return tabular.new_table(trainer, steps)
        model = gradient.new_model(trainer, steps, family)
        return replace(
            model, greedy=survey.by_value, valuation=self._valuation if is_value else None
        )

    def _actor(self) -> Actor:
        survey, bot = self.budget.survey, self.bot(dict(self.models))
        value = next(each for each in self.trainers if isinstance(each, PositionValueTrainer))
        if survey.by_value:
            return ValueActor(bot, value, survey.valuation, self._epsilon)
        seeing = [each for each in self.trainers if isinstance(each, ResultTrainer)]
        return PolicyActor(bot, value, survey.valuation, seeing if survey.with_results else [])

    def _means(self, lineage: int, models: Mapping[str, Model]) -> dict[str, EncodedModel]:
        means = {}
        for name, model in models.items():
            if isinstance(model, EncodedModel):
                count, total = self._sums.get((lineage, name), (1, model.weights))
                means[name] = replace(model, weights=total / count, squares=None)
        return means

    def _choose_family(
        self, trial: Trial, logistic: Mapping[str, EncodedModel], mlp: Mapping[str, EncodedModel]
    ) -> None:
        survey, look, before = self.budget.survey, self.game.look_ahead, self._published_family
        # Greedy bots in a game without luck would play one game over and over.
        bots = [
            Exploring(self.bot(each), self._epsilon / 2 * survey.by_value)
            for each in (mlp, logistic)
        ]
        gain = trial.gain(bots[0], bots[1], self.budget.judged_games())
        divergences = [
            gradient.divergence(trainer, mlp[trainer.name], logistic[trainer.name], steps)
            for trainer in self.players
            if (steps := self._latest.get(trainer.name)) and not (look and look.is_open)
        ]
        self.notes["family"] = choose_family(gain, max(divergences, default=0), before)
        if survey.by_value and self._published_family != before:
            picker = {name: self.models.pop(name) for name in self.models.keys() - mlp.keys()}
            self.models, self.understudies = self.understudies | picker, self.models

    def _searching(self, search: Search, budget: int) -> Bot:
        models = ModelSet(None, self.starts)
        return (
            SearchBot(self.game, self.trainers, models, search, budget)
            if budget
            else self.bot(self.starts)
        )

    def _yardsticks(self) -> tuple[dict[str, Bot], int]:
        """The best rivals that the game has, by name, and how many games there is time for."""
        budget, game = self.budget, self.game
        if game.baselines is Game.baselines and not self.rules and game.look_ahead:
            simulations, games = budget.yardstick(self.table().players)
            return {f"mcts:{simulations}": MctsBot(game, simulations)}, games
        dearest = max(budget.survey.rule_costs.values(), default=0)
        return self.yardsticks(), budget.judged_games(dearest / 2)

    def _lineages(self) -> list[tuple[Family, dict[str, Model]]]:
        """The models that act, and any understudies. A network acts unless a value model does."""
        if self._is_tabular:
            return [("logistic", self.models), ("logistic", self.understudies)]
        if self.settings.model_family:
            return [(self.settings.model_family, self.models)]
        if self.budget.survey.by_value and self._published_family == "logistic":
            return [("logistic", self.models), ("mlp", self.understudies)]
        return [("mlp", self.models), ("logistic", self.understudies)]

    @property
    def _is_tabular(self) -> bool:
        return self.budget.survey.is_tabular and self.settings.model_family != "mlp"

    @property
    def _published_family(self) -> Family:
        family: Family = self.settings.model_family or self.notes.get("family", "logistic")
        return family

    @property
    def _valuation(self) -> Valuation:
        usual = self.budget.survey.valuation
        return replace(usual, search=self.notes.get("search", usual.search))

    @property
    def _epsilon(self) -> float:
        return min(MOST_EPSILON, RANDOM_MOVES / self.budget.length)


def _some_of(steps: StepTable) -> StepTable:
    """Whole games, about a third of them."""
    _, games = np.unique(steps.episodes // MOST_SEATS, return_inverse=True)
    return steps.take(np.flatnonzero(games % 3 == 0))
