"""A thin base trainer for each kind of decision. Each only says how an option is described."""

from botsys.engine.game import Game
from botsys.learning.trainer import Trainer


class YesNoTrainer(Trainer):
    """One logistic regression for the chance of yes; no scores 0."""

    kind = "yes-no"
    yes = "yes"
    """What the game calls saying yes."""

    def __init__(self, game: Game) -> None:
        self.columns = (self.yes,)
        super().__init__(game)
