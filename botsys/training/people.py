"""Log the games that people play, in a folder that holds no run, for `retrain` to imitate."""

import uuid
from collections import defaultdict
from pathlib import Path

import numpy as np

from botsys.bots.catalog import trainers_of
from botsys.bots.trained import route
from botsys.decisions.picks import Picks
from botsys.engine.game import Game
from botsys.learning.trainer import Trainer
from botsys.steps.episodes import Episode, store_episodes
from botsys.steps.names import record_names
from botsys.steps.step import LearningStep
from botsys.support.arrays import States
from botsys.training.folders import RunFolders
from botsys.training.played import Played, rewards_of, steps_of


class PeoplesGames:
    """Collects people's picks in one game at a time, and stores each finished game atomically."""

    def __init__(self, game: Game, data: Path) -> None:
        self._game, self._folders = game, RunFolders.of(game, None, data)
        self._folders.check_no_run()
        self._trainers = trainers_of(game, "bot")
        self._steps = defaultdict[Trainer, list[LearningStep]](list)

    def keep(self, picks: Picks, choice: int, seat: int) -> None:
        if not picks.topic.dominant and (trainer := route(self._trainers, picks.topic)):
            chances, one = np.eye(1, picks.legal.shape[1], choice), np.ones(1, np.int64)
            self._steps[trainer] += steps_of(
                picks, chances, choice * one, np.zeros(1), one, seat * one
            )

    def store(self, final: States) -> int:
        """Log the picks that were kept with this game's result, and count them."""
        game, name = self._game, uuid.uuid4().hex
        (payoffs,) = game.payoffs(final)
        rewards = (payoffs if game.plays_for == "score" else rewards_of(payoffs)).tolist()
        for step in (step for own in self._steps.values() for step in own):
            step.game, step.reward = name, rewards[step.seat]
        played, logs = Played.of(self._steps, 0), self._folders.logs
        lines = {trainer.log(logs): played.lines[trainer.name] for trainer in self._steps}
        for trainer in self._steps:
            record_names(trainer.log(logs), trainer.names)
        store_episodes(self._folders.ledger, [Episode(name, b"", lines)])
        self._steps.clear()
        return played.steps
