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
from botsys.bots.planning import InstantBot, SearchBot
from botsys.engine.bot import Bot, Exploring
from botsys.engine.game import Game
from botsys.engine.practice import Sparring
from botsys.learning import gradient
from botsys.learning.options import FitOptions
from botsys.learning.results import ResultTrainer
from botsys.learning.tabular import is_table
from botsys.learning.threads import one_thread
from botsys.learning.trainer import Trainer
from botsys.learning.value import VALUE_TRAINER, PositionValueTrainer
from botsys.models.encoded import EncodedModel
from botsys.models.model import Family, Model
from botsys.models.registry import ModelSet
from botsys.models.valuation import Search
from botsys.support.arrays import Ints
from botsys.support.workers import in_process
from botsys.training.budget import Budget
from botsys.training.choices import choose_family, choose_greedy, choose_search
from botsys.training.ensemble import Ensemble
from botsys.training.experience import Actor, Experience, PolicyActor, ValueActor, gain_experience
from botsys.training.folders import RunFolders
from botsys.training.judge import Verdict, against_record, judge
from botsys.training.learners.sparring import SparringLearner, split
from botsys.training.played import Played, join_tables
from botsys.training.settings import GenerationSettings, Settings
from botsys.training.survey import Survey
from botsys.training.symmetry import symmetries_of
from botsys.training.trials import Trial

USUAL_RATE = 20
"""The learning rate at which gradient descent takes its usual steps."""
FADING = 22
"""Generations over which steps shorten, and the pull toward even odds fades."""
SMOOTHING = 3
"""The published value model is an average in which generation g counts as g to this power."""
LEAST_PACE = 0.1
MOST_EPSILON, RANDOM_MOVES = 0.12, 4
"""The chance of a move made to explore, and the most that a game should have of those."""
DUEL_TEMPERATURE = 0.08
"""It does most of a duel's exploring. Greedy rivals can settle for good on a poor opening."""
MOST_SECONDS = 155
"""For the generations, on two cores or more. The run's ending takes the rest of three minutes."""
SEARCH_TRIALS, REMATCHES = 10, 5
"""Generations between two trials: of searches, and of a logistic policy that has lost one."""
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
    """λ. Left out: 0.7 where the value model acts, 0.5 where a policy does, and 1 for a table."""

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
        # In a table, or in patterns of one shape, thousands of steps pull at the same few weights.
        is_touchy = options.start and (
            is_table(options.start) or (by_value and trainer == VALUE_TRAINER)
        )
        touch = 0.001 if is_touchy else 0.05
        return replace(options, pace=touch * options.pace, most_bytes=room)

    def usual_pool(self, game: Game, rules: Sequence[str]) -> Sequence[Sparring]:
        """Itself and, in half the games, the author's rule bots. Half are at the usual table."""
        sizes = (*game.players, *[game.usual_players] * max(len(game.players) - 2, 0))
        pool = [Sparring(("self",), sizes, 2)]
        if rules and game.players[-1] > 1:
            pool += [Sparring(tuple(rules), sizes), Sparring(("self", *rules), sizes)]
        return pool


class TemporalDifference(SparringLearner):
    schema = TemporalDifferenceSettings
    settings: TemporalDifferenceSettings

    @classmethod
    def trainers_for(cls, folders: RunFolders, settings: Settings) -> Sequence[Trainer]:
        trainers = trainers_of(folders.game, folders.model_set)
        return [*trainers, *companions_of(folders.game, trainers)]

    @cached_property
    def survey(self) -> Survey:
        found = super().survey
        return replace(found, is_tabular=False) if self.settings.model_family == "mlp" else found

    @cached_property
    def budget(self) -> Budget:
        return replace(super().budget, games=self.settings.games)

    @cached_property
    def ensemble(self) -> Ensemble:
        models, is_settled = (self.models, self.understudies), bool(self.settings.model_family)
        return Ensemble.of(self.trainers, self.survey, *models, self._family, is_settled=is_settled)

    @cached_property
    def symmetries(self) -> Ints:
        if self.survey.valuation.search != "minimax":
            return np.arange(len(self.game.features))[None]
        return symmetries_of(self.game, self.table)

    def generations(self) -> range:
        return range(len(self.saved.history), self.settings.generations + 1)

    def play(self, generation: int) -> Iterator[Played]:
        """Rounds of play. The models learn from each while the workers play the next."""
        options, rounds = self.settings.fit_options(generation), self._rounds(generation)
        playing = next(rounds, None)
        while playing:
            entries, gained = playing[0], list(playing[1])
            played = Played.join([each.played for each in gained])
            self.budget.measure(played.games, sum(each.picks for each in gained))
            picks = self.curriculum.record(generation, entries, [e.losing_rate for e in gained])
            playing = next(rounds, None)
            tables = join_tables(each.tables for each in gained)
            with one_thread():
                if self.saved.teacher:
                    self.ensemble.take_after(self.inherited, tables, options)
                else:
                    self.ensemble.learn(tables, options, self._rests(generation))
            yield Played.join([played, picks])
        self.notes["length"] = self.budget.length

    def fit(self, generation: int) -> dict[str, Model]:
        """The snapshot starts from the chosen family's mean weights over the generation."""
        means, look, valuation = self.ensemble.means(), self.game.look_ahead, self.survey.valuation
        seed = "trial", self.settings.seed, generation
        trial = Trial(self.game, self.table, valuation, seed, self.workers)
        if generation and len(means) > 1 and not self._rests(generation):
            self._choose_family(generation, trial, means["logistic"], means["mlp"])
        self.starts = starts = means[self._family]
        if value := starts.get(VALUE_TRAINER):
            starts[VALUE_TRAINER] = value = self._smoothed(value, generation)
            is_due = generation and not generation % SEARCH_TRIALS and not self.survey.is_mixed
            if is_due and not self._is_greedy:
                bots = (self.bot(each) for each in (_greedy(starts), starts))
                self.notes["greedy"] = choose_greedy(trial, self.budget, *bots)
            starts |= _greedy(starts) if self._is_greedy else {}
            if is_due and look:
                self.notes["search"] = choose_search(
                    trial, self.budget, look.is_open, self._searching
                )
            valuation = replace(valuation, search=self.notes.get("search", valuation.search))
            starts[VALUE_TRAINER] = replace(value, valuation=valuation)
        fitted, picker = super().fit(generation), self.curriculum.trainer.name
        self.models[picker] = fitted[picker]
        return fitted

    def judge(self, generation: int, fitted: Mapping[str, Model]) -> Verdict:
        """Against the yardsticks, and without search, which would cost more than the training."""
        yardsticks, budget = self.yardsticks(), self.budget
        dearest = max(map(budget.pick_cost, yardsticks.values()))
        games = budget.judged_games(dearest / 3)
        match = self.settings.judge_games or games, ("judge", self.settings.seed, generation)
        verdict = judge(
            self.game, self.table, self.bot(fitted), None, yardsticks, *match, self.workers
        )
        return against_record(verdict, self.saved.published)

    def is_out_of_time(self, seconds: float) -> bool:
        """A run is sized by estimates, and this is for when they were far off."""
        history = self.saved.history
        if len(history) < 2 or self.settings.games:
            return False
        longest = max(now.seconds - before.seconds for before, now in pairwise(history))
        return seconds + longest > MOST_SECONDS * (2 if self.workers is in_process else 1)

    def bot(self, models: Mapping[str, Model]) -> InstantBot:
        return InstantBot(self.game, self.trainers, ModelSet(None, dict(models)))

    def _rounds(self, generation: int) -> Iterator[tuple[list[int], Iterator[Experience]]]:
        """Start each round's matches, and give their picks from the pool. The last is logged."""
        options, first = self.settings.fit_options(generation), 0
        if self.survey.is_tabular and options.trace_decay is None:
            options = replace(options, trace_decay=1)  # A value that lags would widen its circles.
        # New models take their inputs from the bootstrap, so that must meet every table size.
        matches = self.settings.matches * min(len(self.pool), 2)
        matches += 0 if generation else 12 * (len(self.game.players) - 1)
        for games, is_last in self.budget.rounds(generation):
            count = min(matches, games)
            entries, rng = self.draw_entries(generation, count, first)
            actor, logged = self._actor(), self.budget.logged_games(count) if is_last else 0
            jobs = [
                (self.match(generation, entry, actor, numbers, rng), options, logged)
                for entry, numbers in zip(entries, split(games, count, first), strict=True)
            ]
            yield entries, self.workers(gain_experience, jobs)
            first += games

    def _actor(self) -> Actor:
        survey, bot = self.survey, self.bot(self.models)
        value = next(each for each in self.trainers if isinstance(each, PositionValueTrainer))
        teacher = self.teacher if self.saved.teacher else None
        if survey.by_value:
            is_duel = survey.valuation.is_duel and not teacher
            noise = (self._epsilon / 4, DUEL_TEMPERATURE) if is_duel else (self._epsilon, 0.0)
            return ValueActor(bot, value, survey.valuation, teacher, *noise, self.symmetries)
        seeing = [each for each in self.trainers if isinstance(each, ResultTrainer)]
        return PolicyActor(
            bot,
            value,
            survey.valuation,
            teacher and Exploring(teacher, MOST_EPSILON),
            seeing if survey.with_results else [],
        )

    def _choose_family(
        self,
        generation: int,
        trial: Trial,
        logistic: Mapping[str, EncodedModel],
        mlp: Mapping[str, EncodedModel],
    ) -> None:
        # Greedy bots in a game without luck would play one game over and over.
        noise, look = self._epsilon / 2 if self.survey.by_value else 0, self.game.look_ahead
        challenger, holder = (Exploring(self.bot(each), noise) for each in (mlp, logistic))
        gain = trial.gain(challenger, holder, self.budget.judged_games())
        divergences = [
            gradient.divergence(trainer, mlp[trainer.name], logistic[trainer.name], steps)
            for trainer in ([] if look and look.is_open else self.players)
            if (steps := self.steps_of(trainer, generation))
        ]
        self.notes["family"] = choose_family(gain, max(divergences, default=0), self._family)
        self.ensemble.prefer(self._family)
        assert self.ensemble.understudy
        self.models, self.understudies = (
            self.ensemble.acting.models,
            self.ensemble.understudy.models,
        )

    def _rests(self, generation: int) -> bool:
        """Whether the understudy sits it out. One that only imitates is quick to catch up."""
        is_beaten = self._family == "mlp" and not self.survey.by_value
        return is_beaten and bool(generation % REMATCHES)

    def _smoothed(self, model: EncodedModel, generation: int) -> EncodedModel:
        """Greedy self-play wanders from habit to habit. An average over generations keeps all."""
        file = self.saved.starts.get(model.trainer)
        if not (model.greedy and file and file.family == model.family):
            return model
        kept = (generation - 1) / (generation + SMOOTHING)
        return replace(model, weights=kept * file.model().weights + (1 - kept) * model.weights)

    def _searching(self, search: Search, budget: int) -> Bot:
        if not budget:
            return self.bot(self.starts)
        return SearchBot(self.game, self.trainers, ModelSet(None, self.starts), search, budget)

    @property
    def _family(self) -> Family:
        """The one that is published."""
        if value := self.inherited.get(VALUE_TRAINER):
            self.notes.setdefault("family", value.family)
        family: Family = self.settings.model_family or self.notes.get("family", "logistic")
        return family

    @property
    def _is_greedy(self) -> bool:
        """Whether the published policies always take their likeliest option."""
        return bool(self.notes.get("greedy", not self.survey.has_secrets))

    @property
    def _epsilon(self) -> float:
        return min(MOST_EPSILON, RANDOM_MOVES / self.budget.length)


def _greedy(models: Mapping[str, EncodedModel]) -> dict[str, EncodedModel]:
    """A value model's flag means something else: that it picks the moves."""
    return {name: m if m.valuation else replace(m, greedy=True) for name, m in models.items()}
