from botsys.games.bank import features, first_features
from botsys.learning.kinds import YesNoTrainer


class BankNowTrainer(YesNoTrainer):
    """A rival is still in the round: bank now?"""

    game = "bank"
    decision = "bank-now"
    yes = "bank"
    regions, terms = features.REGIONS, features.TERMS
    expand = staticmethod(features.expand)
    damping = tuple(map(features.damping, regions))
    feature_version = 2
    earlier = (first_features.FirstTrainer,)
