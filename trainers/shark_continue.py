from botsys.games.bank import first_features, habits
from botsys.learning.kinds import YesNoTrainer


class SharkContinueTrainer(YesNoTrainer):
    """Every rival has banked, and their habits say what a lead is worth: bank too?"""

    game = "bank"
    model_set = "shark"
    decision = "continue"
    yes = "bank"
    regions, terms = habits.REGIONS, habits.TERMS
    expand = staticmethod(habits.expand)
    damping = (0,) * len(regions)  # Its rivals do not learn, so training cannot cycle.
    feature_version = 2
    earlier = (first_features.FirstSharkTrainer,)
