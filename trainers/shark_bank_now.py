from botsys.games.bank import first_features, habits
from botsys.learning.kinds import YesNoTrainer


class SharkBankNowTrainer(YesNoTrainer):
    """A rival is still in the round, and its history hints at what it will do: bank now?"""

    game = "bank"
    model_set = "shark"
    decision = "bank-now"
    yes = "bank"
    regions, terms = habits.REGIONS, habits.TERMS
    expand = staticmethod(habits.expand)
    damping = (0,) * len(regions)  # Its rivals do not learn, so training cannot cycle.
    feature_version = 2
    earlier = (first_features.FirstSharkTrainer,)
