"""Play one match on a worker, and return all the learner's steps for an update."""

import time
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from botsys.decisions.picks import Picks
from botsys.engine.bot import Bot
from botsys.engine.game import Game
from botsys.engine.play import Answers, play
from botsys.engine.rules import final_scores
from botsys.learning.threads import one_thread
from botsys.learning.trainer import Trainer
from botsys.learning.value import VALUE_TRAINER, PositionValueTrainer
from botsys.models.encoded import EncodedModel
from botsys.models.valuation import Valuation
from botsys.search.critic import decision_features
from botsys.steps.step import LearningStep
from botsys.steps.table import StepTable
from botsys.steps.taken import steps_taken
from botsys.support.arrays import Floats, Ints
from botsys.training.match import LEARNER, Match, split
from botsys.training.played import Played, by_name, join_tables
from botsys.training.recorder import Recorder, Taken


@dataclass(frozen=True)
class Experience:
    tables: dict[str, StepTable]
    """By trainer. The value model's steps are each seat's positions, in order."""
    positions: dict[str, Ints]
    """By policy trainer: for each step, the row of its position in the value model's table."""
    advice: dict[str, Floats]
    """By policy trainer, if a rule bot advised: its chance for each option of each step."""
    played: Played
    """The sample of the steps that is to be logged, and the match's counts."""
    losing_rate: float
    picks: int
    """How many picks the match had, counting every seat."""
    seconds: float

    @classmethod
    def join(cls, parts: Sequence["Experience"]) -> "Experience":
        if len(parts) == 1:
            return parts[0]
        firsts = np.cumsum([0, *(len(part.tables.get(VALUE_TRAINER, ())) for part in parts)])
        positions = (
            {name: first + rows for name, rows in part.positions.items()}
            for part, first in zip(parts, firsts, strict=False)
        )
        return cls(
            join_tables(part.tables for part in parts),
            _concatenated(by_name(positions)),
            _concatenated(by_name(part.advice for part in parts)),
            Played.join([part.played for part in parts]),
            float(np.mean([part.losing_rate for part in parts])),
            sum(part.picks for part in parts),
            sum(part.seconds for part in parts),
        )


def _concatenated(grouped: Mapping[str, Sequence[Any]]) -> dict[str, Any]:
    return {name: np.concatenate(arrays) for name, arrays in grouped.items()}


class RolloutBuffer(Recorder):
    """The learner's steps in one match, of which the first `logged` games are for the logs."""

    def __init__(self, match: Match, value: PositionValueTrainer, logged: int) -> None:
        super().__init__(match)
        self._value, self._logged, self._count = value, logged, 0
        self.positions = defaultdict[str, list[Ints]](list)
        self.advice = defaultdict[str, list[Floats]](list)
        self.only_logged = Recorder(match)
        self.subsets = defaultdict[Trainer, list[LearningStep]](list)

    @property
    def is_logged(self) -> bool:
        return self._logged > 0

    def add_positions(
        self, states: Floats, games: Ints, seats: Ints, forgone: Floats | None = None
    ) -> None:
        """`forgone` is the best move's value where a move was made to explore, and else NaN."""
        only_option = np.ones((len(states), 1)), np.zeros(len(states), np.int64)
        playouts = None if forgone is None else forgone[:, None]
        self.add(
            self._value,
            Taken(self._value.picks(states), *only_option, games, seats, None, playouts),
        )
        self._count += len(states)

    def add_decisions(self, trainer: Trainer, taken: Taken, states: Floats) -> None:
        """A policy's steps, and the positions that they were asked in."""
        self.positions[trainer.name].append(self._count + np.arange(len(states)))
        self.add_positions(states, taken.games, taken.seats)
        self.add(trainer, taken)

    def log(self, trainer: Trainer, taken: Taken) -> None:
        """Keep steps for the trainer's log only. The algorithm's update does not see them."""
        if len(which := np.flatnonzero(taken.games < self._logged)):
            self.only_logged.add(trainer, taken.among(which))

    def log_whole_subsets(self, trainer: Trainer, taken: Taken) -> None:
        """Log a subset that was chosen whole as the series of picks that a plain policy makes."""
        origin = taken.picks.origin
        assert origin
        which = np.flatnonzero(taken.games < self._logged)
        asked = self._match.game.offer_whole_answers(origin.states, origin.rows[which])
        for pick, (whole, chosen) in zip(which.tolist(), asked, strict=True):
            path = whole.plain_picks((*chosen, int(taken.choices[pick])))
            for step in steps_taken(whole.subset, path or (), taken.picks.state[pick].tolist(), 0):
                step.game, step.seat = self._match.games[taken.games[pick]], int(taken.seats[pick])
                self.subsets[trainer].append(step)


@dataclass(eq=False)
class Explorer(Bot):
    """The behaviour policy: the bot that plays training matches. Without a model, it is random."""

    game: Game
    trainers: Sequence[Trainer]
    models: Mapping[str, EncodedModel]
    valuation: Valuation
    teacher: Bot | None
    """A bot that chooses the moves instead, while a new run learns from an earlier set."""
    takes_dominant = True

    @property
    def value(self) -> PositionValueTrainer:
        return next(each for each in self.trainers if isinstance(each, PositionValueTrainer))

    @property
    def cost(self) -> str:
        """A key for timing games: explorers whose games take about equally long share one."""
        return type(self).__name__

    @abstractmethod
    def record(self, rollout: RolloutBuffer, trainer: Trainer, taken: Taken) -> None:
        """Keep the picks that it has just answered. `trainer` is the decision's own."""

    def logs(self, trainer: Trainer) -> bool:
        """Whether the steps that this trainer's model learns from are logged as they are."""
        return trainer is self.value

    def states_of(self, picks: Picks) -> Floats:
        return decision_features(self.game, self.value, self.valuation, picks)


def gain_experience(matches: Sequence[Match], logged: int) -> Experience:
    """Play the matches, whose learner is an Explorer. `logged` games in all are for the logs."""
    shares = split(logged, len(matches))
    return Experience.join([*map(_experience_of, matches, map(len, shares))])


def _experience_of(match: Match, logged: int) -> Experience:
    explorer, game, started = match.learner, match.game, time.perf_counter()
    assert isinstance(explorer, Explorer)
    rollout, counts, own = RolloutBuffer(match, explorer.value, logged), list[int](), list[int]()

    def watch(answers: Answers) -> None:
        counts.append(len(answers.picks))
        if trainer := rollout.trainer_of(answers):
            own.append(len(answers.picks))
            explorer.record(rollout, trainer, Taken.of(answers))

    with one_thread():
        final = play(match.start(np.random.default_rng(match.seed)), watch, watched=LEARNER)
        rewards = explorer.valuation.rewards(final_scores(game, final), game.win_shares(final))
        rewards = rewards if explorer.valuation.goal == "score" else rewards.round(4)
        tables = rollout.tables(rewards)
        steps = _logged_steps(explorer, rollout, tables, rewards, match, logged) if logged else {}
    played = Played.of(steps, match.generation)
    played = replace(played, games=len(final), steps=sum(own), stalled=match.stalled(final))
    positions, advice = _concatenated(rollout.positions), _concatenated(rollout.advice)
    seconds = time.perf_counter() - started
    lost = match.losing_rate(final)
    return Experience(tables, positions, advice, played, lost, sum(counts), seconds)


def _logged_steps(
    explorer: Explorer,
    rollout: RolloutBuffer,
    tables: Mapping[str, StepTable],
    rewards: Floats,
    match: Match,
    logged: int,
) -> dict[Trainer, Iterable[LearningStep]]:
    if (model := explorer.models.get(VALUE_TRAINER)) and VALUE_TRAINER in tables:
        rollout.set_values(
            explorer.value, explorer.value.values(model, tables[VALUE_TRAINER].state)
        )
    rollout.taken = {t: own for t, own in rollout.taken.items() if explorer.logs(t)}
    for step in (step for own in rollout.subsets.values() for step in own):
        assert isinstance(step.game, int) and step.seat is not None
        step.reward = rewards.item(match.games.index(step.game), step.seat)
    return (
        rollout.steps(rewards, logged)
        | rollout.only_logged.steps(rewards, logged)
        | dict(rollout.subsets)
    )
