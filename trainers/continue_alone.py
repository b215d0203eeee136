from botsys.games.bank import features, first_features
from botsys.learning.kinds import YesNoTrainer


class ContinueTrainer(YesNoTrainer):
    """Every rival has banked: roll on alone, or bank too?"""

    game = "bank"
    decision = "continue"
    yes = "bank"
    regions, terms = features.REGIONS, features.TERMS
    expand = staticmethod(features.expand)
    damping = (0.04,) * len(regions)  # With no rival to outguess, play is not mixed.
    feature_version = 2
    earlier = (first_features.FirstTrainer,)
