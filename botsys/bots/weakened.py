"""~easy and ~medium: a trained bot that errs on close calls."""

import numpy as np

from botsys.bots.trained import TrainedBot, without_blunders
from botsys.decisions.picks import Picks, Topic
from botsys.engine.bot import Bot, Source
from botsys.engine.spec import GameSpec
from botsys.support.arrays import Floats


class Weakened(Bot):
    """It may take any option that looks less than `slack` worse than the bot's own choice.

    The chance falls in a straight line with that gap. Under a softmax it would never reach 0, and
    the bot would now and then play the worst move of all.
    """

    takes_dominant = True

    def __init__(self, game: GameSpec, bot: TrainedBot, slack: float, policy_slack: float) -> None:
        self.game, self.bot, self.slack, self.policy_slack = game, bot, slack, policy_slack
        self.slow, self.searches = bot.slow, bot.searches

    def probabilities(self, picks: Picks) -> Floats:
        if picks.topic.dominant:
            return self.bot.probabilities(picks)
        chances, gaps = self.bot.appraise(picks)
        slack = self.slack if picks.origin else self.policy_slack
        weights = np.maximum(chances / chances.max(axis=1, keepdims=True), 1 - gaps / slack)
        return without_blunders(self.game, picks, weights)

    def source(self, topic: Topic) -> Source:
        return self.bot.source(topic)

    def source_in_play(self, topic: Topic) -> Source:
        return self.bot.source_in_play(topic)
