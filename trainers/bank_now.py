from botsys.games.bank import features
from botsys.learning.kinds import YesNoTrainer


class BankNowTrainer(YesNoTrainer):
    """A rival is still in the round: bank now?"""

    game = "bank"
    decision = "bank-now"
    yes = "bank"
    regions, terms = features.REGIONS, features.TERMS
    expand = staticmethod(features.expand)
