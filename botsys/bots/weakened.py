"""~level:N: a trained bot that errs on close calls."""

from collections.abc import Mapping

import numpy as np

from botsys.bots.trained import Appraisal, TrainedBot, without_blunders
from botsys.decisions.picks import Picks, Topic
from botsys.engine.bot import Bot, Source
from botsys.engine.game import playable
from botsys.engine.spec import GameSpec
from botsys.models.levels import Handicap, Level
from botsys.support.arrays import Floats


class Weakened(Bot):
    takes_dominant = True

    def __init__(self, game: GameSpec, bot: TrainedBot, level: Level) -> None:
        self.game, self.bot, self.level = game, bot, level
        self.slow, self.searches = bot.slow, bot.searches

    def probabilities(self, picks: Picks) -> Floats:
        if picks.topic.dominant:
            return self.bot.probabilities(picks)
        if origin := picks.origin:
            players = playable(self.game).asked(origin.states[:1]).shape[1]
            slack, lapse, habit = handicap_at(self.level.in_play, players)
        else:
            slack, lapse, habit = handicap_at(self.level.from_features)
        appraisal = self.bot.appraise(picks)
        chances = without_blunders(self.game, picks, weights_with(appraisal, slack))
        if not lapse:
            return chances
        if habit:
            lapses = without_blunders(self.game, picks, picks.named_rows((habit,))[:, :, 0])
        else:
            gaps = np.where(np.isfinite(appraisal.gaps), appraisal.gaps, -1)
            lapses = (np.arange(gaps.shape[1]) == gaps.argmax(axis=1)[:, None]).astype(np.float64)
        return (1 - lapse) * chances + lapse * lapses

    def takes_whole_answers(self, topic: Topic) -> bool:
        return self.bot.takes_whole_answers(topic)

    def source(self, topic: Topic) -> Source:
        return self.bot.source(topic)

    def source_in_play(self, topic: Topic) -> Source:
        return self.bot.source_in_play(topic)


def weights_with(appraisal: Appraisal, slack: float) -> Floats:
    """(picks, options): any option that looks less than `slack` worse than the best gets weight.

    The weight falls in a straight line with that gap. Under a softmax it would never reach 0, and
    the bot would now and then play the worst move of all. With a negative slack the weight rises
    with the gap, for games in which even random play wins too often.
    """
    chances, gaps = appraisal
    own = np.where(np.isfinite(gaps), 1 - gaps / slack, 0)
    weights: Floats = np.maximum(chances / chances.max(axis=1, keepdims=True), own)
    return weights


def handicap_at(by_size: Mapping[int, Handicap], players: int | None = None) -> Handicap:
    """The handicap of the table size nearest to `players`, or the first if that is None."""
    return by_size[min(by_size, key=lambda size: abs(size - players) if players else 0)]
