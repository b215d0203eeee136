from botsys.games.pig import features
from botsys.learning.kinds import YesNoTrainer


class PigHoldTrainer(YesNoTrainer):
    """Keep the turn's points, or throw again?"""

    game = "pig"
    decision = "hold"
    yes = "hold"
    regions, terms = features.REGIONS, features.TERMS
    expand = staticmethod(features.expand)
