from types import MappingProxyType

from botsys.games.bank.game import OPTIONS
from botsys.learning.buckets import BucketTrainer


class QTableTrainer(BucketTrainer):
    """Bank or roll, by a table of what each has been worth."""

    game = "bank"
    model_set = "qlearning"
    kind = "yes-no"
    columns = OPTIONS
    buckets = MappingProxyType(
        {
            "pot": (30, 60, 100, 150, 250, 500),
            "lead": (-400, -150, -50, 1, 50, 150, 400),
            "rounds left": (2, 5),
            "roll": (7,),
            "rivals in": (1, 2),
        }
    )
