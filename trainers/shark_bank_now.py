from botsys.games.bank import features
from botsys.learning.kinds import YesNoTrainer


class SharkBankNowTrainer(YesNoTrainer):
    """A rival is still in the round, and its history hints at what it will do: bank now?"""

    game = "bank"
    model_set = "shark"
    decision = "bank-now"
    yes = "bank"
    regions, terms = features.HABIT_REGIONS, features.HABIT_TERMS
    expand = staticmethod(features.expand_with_habits)
