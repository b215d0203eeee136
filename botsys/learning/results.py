"""The trainer of a policy that also sees what each option does at once."""

from dataclasses import replace

import numpy as np

from botsys.decisions.picks import Picks, Topic
from botsys.engine.spec import GameSpec
from botsys.learning.trainer import COMPANIONS, Trainer
from botsys.support.arrays import Floats, Ints

RESULT_COLUMNS = ("own gain", "rivals' gain", "moves again")


class ResultTrainer(Trainer):
    """A decision's trainer, with three more columns. It plays where the game's state is at hand."""

    model_set = COMPANIONS
    columns = RESULT_COLUMNS

    def __init__(self, game: GameSpec, plain: Trainer) -> None:
        super().__init__(game)
        self._game = game
        self.plain, self.name, self.kind = plain, self.name_for(plain), plain.kind
        self.full_version, self.plain_terms = plain.full_version, plain.plain_terms
        self.layout = replace(plain.layout, columns=(*plain.layout.columns, *RESULT_COLUMNS))
        self.boards = plain.boards

    def at_version(self, version: str) -> Trainer:
        earlier = self.plain.at_version(version)
        return self if earlier is self.plain else ResultTrainer(self._game, earlier)

    @staticmethod
    def name_for(plain: Trainer) -> str:
        return f"{plain.name}WithResults"

    def applies_to(self, topic: Topic) -> bool:
        return False

    def expand(self, state: Floats) -> tuple[Ints, Floats]:
        return self.plain.expand(state)

    def widths(self) -> tuple[int, ...]:
        """Options that have only a name have only these numbers."""
        return len(self.layout.columns), len(RESULT_COLUMNS)

    def picks(self, plain: Picks, results: Floats) -> Picks:
        """`results` is (picks, options, RESULT_COLUMNS)."""
        if plain.candidates is not None:
            own = np.broadcast_to(plain.candidates, (len(plain), *plain.candidates.shape[1:]))
            results = np.concatenate([own, results], axis=2)
        return replace(plain, candidates=results)
