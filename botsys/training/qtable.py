"""Tabular Q-learning: explore with a table, and update it from the episodes played."""

from dataclasses import replace

import numpy as np

from botsys.bots.trained import TrainedBot
from botsys.decisions.picks import Picks
from botsys.engine.bot import Bot, uniform
from botsys.engine.play import Answers, Batch, play
from botsys.learning.buckets import BucketTrainer
from botsys.models.model import Model
from botsys.models.registry import ModelSet
from botsys.support.arrays import Bools, Floats, Ints
from botsys.support.compiled import kernel


class Explorer(Bot):
    """Plays the table's best option or, with chance `epsilon`, any. Learning changes its model."""

    def __init__(self, trainer: BucketTrainer, start: Model) -> None:
        self.trainer, self.epsilon = trainer, 0.0
        self.model = replace(start, weights=start.weights.copy())
        self._greedy = TrainedBot([trainer], ModelSet(None, {trainer.name: self.model}))

    def probabilities(self, picks: Picks) -> Floats:
        epsilon = self.epsilon if self._greedy.trainer_for(picks.topic) else 0
        return (1 - epsilon) * self._greedy.probabilities(picks) + epsilon * uniform(picks)

    def learn(self, batch: Batch, learning_rate: float, discount: float) -> int:
        """Play the batch, learn from each of its own seats, and return the number of updates."""
        moves: list[tuple[Ints, Ints, Ints, Bools]] = []

        def watch(answers: Answers) -> None:
            picks = answers.picks
            if batch.bots[answers.bot] is self and self._greedy.trainer_for(picks.topic):
                episodes = answers.games[answers.rows] * batch.seating.shape[1] + answers.seats
                legal = np.broadcast_to(picks.legal, answers.probabilities.shape)
                moves.append(
                    (episodes, self.trainer.expand(picks.state)[0], answers.choices, legal)
                )

        rewards = 2 * batch.game.payoffs(play(batch, watch)).ravel() - 1
        if not moves:
            return 0
        episodes, buckets, choices, legal = map(np.concatenate, zip(*moves, strict=True))
        table = self.model.weights[:, :, 0]
        update(table, episodes, buckets, choices, legal, rewards, learning_rate, discount)
        return len(episodes)


@kernel
def update(
    table: Floats,
    episodes: Ints,
    buckets: Ints,
    choices: Ints,
    legal: Bools,
    rewards: Floats,
    learning_rate: float,
    discount: float,
) -> None:
    """Move every move's value toward that of its seat's next state, or toward its final reward.

    Waiting is a move like any other. The last go first, so that a reward reaches far at once.
    """
    targets = rewards.copy()
    for move in range(len(episodes) - 1, -1, -1):
        values, choice = table[buckets[move]], choices[move]
        values[choice] += learning_rate * (targets[episodes[move]] - values[choice])
        targets[episodes[move]] = discount * values[legal[move]].max()
