from botsys.games.bank import features
from botsys.learning.kinds import YesNoTrainer


class ContinueTrainer(YesNoTrainer):
    """Every rival has banked: roll on alone, or bank too?"""

    game = "bank"
    decision = "continue"
    yes = "bank"
    regions, terms = features.REGIONS, features.TERMS
    expand = staticmethod(features.expand)
