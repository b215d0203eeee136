"""Keep every one of the learner's picks in a match, in the order that they were made."""

from collections import defaultdict

import numpy as np

from botsys.bots.trained import route
from botsys.engine.play import Answers
from botsys.learning.trainer import Trainer
from botsys.steps.step import LearningStep
from botsys.steps.table import StepTable
from botsys.support.arrays import Floats
from botsys.training.match import LEARNER, Match
from botsys.training.played import steps_of


class Recorder:
    """Its `rewards` are always (games, seats)."""

    def __init__(self, match: Match) -> None:
        self._match = match
        self._answers: list[tuple[Trainer, Answers]] = []

    def __len__(self) -> int:
        return sum(len(answers.picks) for _, answers in self._answers)

    def watch(self, answers: Answers) -> None:
        topic = answers.picks.topic
        is_own = answers.bot == LEARNER and not topic.dominant
        if is_own and (trainer := route(self._match.trainers, topic)):
            self._answers.append((trainer, answers))

    def tables(self, rewards: Floats) -> dict[str, StepTable]:
        """To learn from at once. It is far quicker than making steps."""
        tables = defaultdict(list)
        for trainer, each in self._answers:
            episodes = np.ravel_multi_index((each.games[each.rows], each.seats), rewards.shape)
            columns = trainer.layout.columns
            table = StepTable.of_picks(
                each.picks, columns, each.probabilities, each.choices, episodes
            )
            table.rewards[:] = rewards.ravel()[episodes]
            tables[trainer.name].append(table)
        return {name: StepTable.join(own) for name, own in tables.items()}

    def steps(self, rewards: Floats) -> dict[Trainer, list[LearningStep]]:
        """To log."""
        steps: dict[Trainer, list[LearningStep]] = defaultdict(list)
        for trainer, each in self._answers:
            games = each.games[each.rows]
            earned, numbers = rewards[games, each.seats], self._match.games.start + games
            steps[trainer] += steps_of(
                each.picks, each.probabilities, each.choices, earned, numbers, each.seats
            )
        return steps
