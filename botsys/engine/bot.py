"""A bot turns picks into probabilities."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np

from botsys.decisions.picks import Picks, Topic
from botsys.support.arrays import Floats


class Source(NamedTuple):
    """Where a bot's answer comes from."""

    trainer: str | None = None
    model_version: str | None = None
    fallback: bool = False
    looked_ahead: bool = False


class Bot(ABC):
    loadout: Mapping[str, Any] = MappingProxyType({})
    """What the bot brings to its seat, such as a deck."""
    slow = False
    """Whether an answer may take seconds, as when a game must first be solved."""
    searches = False
    """Whether it runs a search for each pick, so that batching picks saves no time."""
    takes_dominant = False
    """Whether it always takes a topic's dominant option, so that it need not be asked."""
    reads_features = True
    """If not, its picks may come with no features, which are slow to make."""

    @abstractmethod
    def probabilities(self, picks: Picks) -> Floats:
        """(picks, options): the chance of each option, 0 where it is not legal."""

    def advice(self, picks: Picks) -> Floats:
        """Its `probabilities` in another bot's place: all 0 for a pick on which it has none."""
        is_whole = picks.topic.kind == "subset"  # That bot may have been offered whole answers.
        return 0 * uniform(picks) if is_whole else self.probabilities(picks)

    def takes_whole_answers(self, topic: Topic) -> bool:
        """Whether to ask it a `Subset` as one pick among complete subsets; see `WholeSubset`."""
        return False

    def source(self, topic: Topic) -> Source:
        return Source()

    def source_in_play(self, topic: Topic) -> Source:
        """Like `source`, for picks that carry their game's state, so that a bot may look ahead."""
        return self.source(topic)


class RandomBot(Bot):
    reads_features = False

    def probabilities(self, picks: Picks) -> Floats:
        return uniform(picks)


class Exploring(Bot):
    """Epsilon-greedy: another bot's move or, with chance `epsilon`, a uniformly random one."""

    def __init__(self, bot: Bot, epsilon: float) -> None:
        self.bot, self.epsilon, self.takes_dominant = bot, epsilon, bot.takes_dominant

    def probabilities(self, picks: Picks) -> Floats:
        return explored(self.bot.probabilities(picks), picks, self.epsilon)

    def takes_whole_answers(self, topic: Topic) -> bool:
        return self.bot.takes_whole_answers(topic)


def explored(chances: Floats, picks: Picks, epsilon: float) -> Floats:
    return (1 - epsilon) * chances + epsilon * uniform(picks)


def uniform(picks: Picks) -> Floats:
    """Equal chances for the legal options."""
    chances = np.empty((len(picks), picks.legal.shape[1]))
    chances[:] = picks.legal / picks.legal.sum(axis=1, keepdims=True)
    return chances


def yes_no(chance_of_yes: Any) -> Floats:
    """The probabilities of a yes/no decision, whose options are always no, then yes."""
    chances = np.empty((len(chance_of_yes), 2))
    chances[:, 1] = chance_of_yes
    chances[:, 0] = 1 - chances[:, 1]
    return chances
