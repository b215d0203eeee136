from botsys.games.bank import features
from botsys.learning.kinds import YesNoTrainer


class SharkContinueTrainer(YesNoTrainer):
    """Every rival has banked, and their habits say what a lead is worth: bank too?"""

    game = "bank"
    model_set = "shark"
    decision = "continue"
    yes = "bank"
    regions, terms = features.HABIT_REGIONS, features.HABIT_TERMS
    expand = staticmethod(features.expand_with_habits)
