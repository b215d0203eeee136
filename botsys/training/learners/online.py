"""Self-play that learns from every step as it is played, for games that are slow to play out.

Workers play matches while the algorithm learns from earlier ones. A sample of the games is logged,
and each decision's trainer fits its policy to the choices in those logs.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from botsys.bots.catalog import companions_of, trainers_of
from botsys.bots.planning import trained_bot
from botsys.engine.bot import Bot, Exploring
from botsys.evaluation.compare import Allowance
from botsys.evaluation.metrics import Metrics
from botsys.evaluation.seating import places_at
from botsys.learning.new_models import resized
from botsys.learning.optimisers import optimiser_for
from botsys.learning.threads import one_thread
from botsys.learning.trainer import Trainer
from botsys.models.encoded import EncodedModel
from botsys.models.encoding_file import pack, unpack
from botsys.models.model import Model
from botsys.models.network import Network
from botsys.models.registry import ModelSet
from botsys.training.algorithms import ALGORITHMS
from botsys.training.algorithms.base import Algorithm, Progress
from botsys.training.algorithms.experience import gain_experience
from botsys.training.algorithms.inheritance import take_after
from botsys.training.checkpoint import Checkpoint
from botsys.training.folders import RunFolders
from botsys.training.judge import Judgement, against_record, judge
from botsys.training.learners import selection
from botsys.training.learners.match_stream import Matches
from botsys.training.learners.online_settings import OnlineSettings
from botsys.training.learners.sparring import SparringLearner, files_of
from botsys.training.plan import BOOTSTRAP_PICKS, Plan, make_plan
from botsys.training.played import Played, join_tables
from botsys.training.settings import Settings

JUDGED_SHARE, JUDGED_GAMES = 0.04, (12, 2000)
TEACHERS_EPSILON = 0.05


class OnlineLearner(SparringLearner):
    schema = OnlineSettings
    settings: OnlineSettings

    @classmethod
    def trainers_for(cls, folders: RunFolders, settings: Settings) -> Sequence[Trainer]:
        trainers = trainers_of(folders.game, folders.model_set)
        return [*trainers, *companions_of(folders.game, trainers)]

    @cached_property
    def plan(self) -> Plan:
        asked = self.settings.algorithm, self.settings.model_family
        return self.saved.plan or make_plan(self.game, self.table, *asked)

    @cached_property
    def algorithm(self) -> Algorithm:
        saved = self.saved
        hyper = self.settings.hyperparameters(saved.clock_start, len(self.game.features))
        progress = Progress(numbers=dict(saved.numbers))
        met = {name for entry in self.pool for name in entry.opponents}
        advisers = [bot for name, bot in self.roster.authors_bots().items() if name in met]
        algorithm = ALGORITHMS[self.plan.algorithm](
            self.game, self.trainers, self.plan, hyper, progress, advisers
        )
        for trainer in self.trainers:
            if file := saved.averages.get(trainer.name):
                model, average = self.models[trainer.name], file.model()
                assert isinstance(model, EncodedModel) and isinstance(average, EncodedModel)
                if isinstance(average, Network) and average.units[0] < hyper.width:
                    algorithm.adopt(resized(average, trainer, hyper.width))
                    continue
                progress.models[trainer.name] = optimiser_for(model).model
                progress.averages[trainer.name] = average
                if trainer.name in saved.memory:
                    size, packed = saved.memory[trainer.name]
                    progress.memory[trainer.name] = unpack(packed, None, size)
        return algorithm

    @cached_property
    def matches(self) -> Matches:
        return Matches(self, self.settings, self.algorithm)

    def describe(self) -> list[str]:
        width, plan = self.algorithm.hyper.width, self.plan
        network = f"a network of {width} and {width // 2} units"
        called = {"mlp": network, "logistic": "a logistic regression on patterns"}
        value = called[plan.value_family]
        policy = {"ppo": called[plan.policy_family], "hedge": "a table"}.get(plan.algorithm)
        models = f"for the policy, {policy}; for the value, {value}" if policy else value
        return [*self.algorithm.describe(), f"Model: {models}.", super().describe()[-1]]

    def generations(self) -> range:
        return range(len(self.saved.history), self.settings.generations + 1)

    def play(self, generation: int) -> Iterator[Played]:
        self._diagnostics = defaultdict[str, list[float]](list)
        lost = defaultdict[int, list[float]](list)
        entries, rng = self.draw_entries(generation, 2 * self.settings.matches)
        if not self.algorithm.progress.models:
            yield from self._bootstrap(generation, entries, rng, lost)
        for entry, experience, remaining in (
            self.matches.play(generation, entries, rng) if generation else ()
        ):
            with one_thread():
                for name, number in self.algorithm.update(experience, remaining, rng).items():
                    self._diagnostics[name].append(number)
            lost[entry].append(experience.losing_rate)
            yield experience.played
        rates = [round(float(np.mean(own)), 4) for own in lost.values()]
        yield self.curriculum.record(generation, [*lost], rates)

    def fit(self, generation: int) -> dict[str, Model]:
        """The averaged models are published as they are, and the decisions' own policies fitted."""
        starts: dict[str, Model] = {**self.algorithm.averaged()}
        wants_logistic = self.settings.model_family == "logistic" and self.plan.algorithm != "hedge"
        for trainer in self.players:
            if trainer.name not in starts or wants_logistic:
                starts.pop(trainer.name, None)
                if start := self.models.get(trainer.name) or self._new_policy(trainer, generation):
                    starts[trainer.name] = start
        self.starts = selection.with_greed(starts, is_greedy=not self.plan.is_mixed)
        fitted = super().fit(generation)
        self.models |= {t.name: fitted[t.name] for t in self.trainers if t.name in fitted}
        return fitted

    def select(self, generation: int, fitted: dict[str, Model]) -> dict[str, Model]:
        if generation < self.matches.last or self.plan.algorithm == "hedge":
            return fitted
        allowance = Allowance(
            min(self.settings.games or selection.MOST_GAMES, selection.MOST_GAMES)
        )
        if self.clock:
            allowance = replace(allowance, seconds=selection.TIME_SHARE * self.clock.ending)
        was_greedy = "greedy teacher" in self.algorithm.progress.numbers
        trials = selection.Trials(
            self.game, self.table, self.plan, allowance, self.workers, was_greedy
        )
        may_change = self.settings.model_family is None and self.plan.policy_family == "mlp"
        return trials.choose(self, generation, fitted, may_change)

    def judge(self, generation: int, fitted: Mapping[str, Model]) -> Judgement:
        """Judge the set without search, which would cost more than the training."""
        yardsticks, settings = self.yardsticks(), self.settings
        has_rivals = places_at(self.game, self.table) > 1
        incumbent = self.incumbent() if has_rivals and [*yardsticks] == ["random"] else None
        games = JUDGED_SHARE * (settings.games or self.matches.dearest_games())
        games = int(np.clip(games / (len(yardsticks) + bool(incumbent)), *JUDGED_GAMES))
        match = settings.judge_games or games, ("judge", settings.seed, generation), self.workers
        found = judge(self.game, self.table, self.bot(fitted), incumbent, yardsticks, *match)
        means = {name: float(f"{np.mean(own):.4g}") for name, own in self._diagnostics.items()}
        return against_record(replace(found, diagnostics=means), self.saved.published)

    def is_last(self, metrics: Metrics) -> bool:
        return metrics.generation == self.matches.last

    def checkpoint(self, metrics: Metrics, log_sizes: dict[str, int]) -> Checkpoint:
        progress = self.algorithm.progress
        self.models |= progress.models
        state = {
            "plan": self.plan,
            "averages": files_of(progress.averages),
            "memory": {name: (len(own), pack(own, None)) for name, own in progress.memory.items()},
            "numbers": dict(progress.numbers),
        }
        self.saved = super().checkpoint(metrics, log_sizes).model_copy(update=state)
        return self.saved

    def bot(self, models: Mapping[str, Model]) -> Bot:
        return trained_bot(self.game, self.trainers, ModelSet(None, dict(models)), 0)

    def _new_policy(self, trainer: Trainer, generation: int) -> Model | None:
        steps, family = self.replayed(trainer, generation), self.settings.model_family or "mlp"
        width = self.algorithm.hyper.width
        return selection.blank_policy(trainer, steps, family, width) if steps else None

    def _bootstrap(
        self,
        generation: int,
        entries: list[int],
        rng: np.random.Generator,
        lost: dict[int, list[float]],
    ) -> Iterator[Played]:
        """Games at every table size, at random or by a teacher, for new models to start from."""
        taught = {name: file.model() for name, file in self.saved.teacher.items()}
        # A migrated checkpoint has no models, so its published set teaches.
        if before := self.saved.published:
            taught = dict(self.folders.registry.load(*self.folders.place, before.version).models)
        teacher = trained_bot(self.game, self.roster.trainers, ModelSet(None, taught), 0)
        explorer = self.algorithm.explorer(
            1, Exploring(teacher, TEACHERS_EPSILON) if taught else None
        )
        sizes = sorted({size for entry in self.pool for size in entry.players})
        picks = min(BOOTSTRAP_PICKS, self.matches.most_picks)
        games = max(int(picks / self.plan.game_length), 8)
        if self.plan.algorithm != "hedge":  # A table must meet all its views, whatever that takes.
            games = min(games, max(self.settings.games or games, 128))
        whole = self.match(0, entries[0], explorer, range(max(games, 2 * len(sizes))), rng)
        matches = replace(whole, generation=generation).at_tables(2 * sizes)
        logged = -(
            -self.matches.logged_steps(generation) // int(self.plan.game_length * len(matches))
        )
        gained = [*self.workers(gain_experience, (([match], logged) for match in matches))]
        self.matches.measure(explorer, gained[0])
        tables = join_tables(each.tables for each in gained)
        with one_thread():
            self.algorithm.start_missing(tables)
            self.models |= take_after(self.algorithm, taught, tables, rng)
        lost[entries[0]] += [each.losing_rate for each in gained]
        yield Played.join([each.played for each in gained])
