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


class Bot(ABC):
    loadout: Mapping[str, Any] = MappingProxyType({})
    """What the bot brings to its seat, such as a deck."""
    slow = False
    """Whether an answer may take seconds, as when a game must first be solved."""

    takes_dominant = False
    """Whether it always takes a topic's dominant option, so that it need not be asked."""

    @abstractmethod
    def probabilities(self, picks: Picks) -> Floats:
        """(picks, options): the chance of each option, 0 where it is not legal."""

    def source(self, topic: Topic) -> Source:
        return Source()


class RandomBot(Bot):
    def probabilities(self, picks: Picks) -> Floats:
        return uniform(picks)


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
