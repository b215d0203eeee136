"""The base of companion trainers, whose models answer a decision by looking ahead."""

from collections.abc import Sequence
from dataclasses import replace

from botsys.decisions.picks import Topic
from botsys.engine.spec import GameSpec
from botsys.learning.trainer import COMPANIONS, Trainer
from botsys.support.arrays import Floats, Ints


class Companion(Trainer):
    """Shares the regions and terms of the decision's own trainer, `plain`, but not its columns."""

    model_set = COMPANIONS
    columns = ()
    suffix: str
    """The companion's name is `plain.name` followed by this."""

    def __init__(self, game: GameSpec, plain: Trainer) -> None:
        super().__init__(game)
        self._game, self.plain = game, plain
        self.name, self.kind, self.boards = plain.name + self.suffix, plain.kind, plain.boards
        self.full_version, self.plain_terms = plain.full_version, plain.plain_terms
        self.records = plain.records
        self.layout = replace(plain.layout, columns=tuple(self.own_columns()))

    def own_columns(self) -> Sequence[str]:
        return self.plain.layout.columns

    def at_version(self, version: str) -> Trainer:
        earlier = self.plain.at_version(version)
        return self if earlier is self.plain else type(self)(self._game, earlier)

    def applies_to(self, topic: Topic) -> bool:
        return False

    def expand(self, state: Floats) -> tuple[Ints, Floats]:
        return self.plain.expand(state)
