"""Another engine's game as the framework sees it: features and trainers, and no rules."""

from copy import copy
from pathlib import Path

from botsys.adapters.external.declaration import Declaration, DeclaredDecision, trainer_name
from botsys.decisions.picks import Topic
from botsys.engine.spec import GameSpec
from botsys.learning.kinds import BASES
from botsys.learning.trainer import Trainer
from botsys.support.errors import BotsysError
from botsys.support.files import read_document


class ExternalGame(GameSpec):
    def __init__(self, file: str = "") -> None:
        if not file:
            raise BotsysError("name the TOML file that declares the game, as in --game engine.toml")
        path = Path(file).expanduser()
        declared = read_document(path, Declaration)
        self.name, self.version, self.features = declared.name, declared.version, declared.features
        self.trainers = [_trainer(name, each) for name, each in declared.decisions.items()]


class _DeclaredTrainer(Trainer):
    declared_name: str

    def __init__(self, game: GameSpec) -> None:
        as_seen = copy(game)
        as_seen.features = getattr(self, "features", game.features)
        super().__init__(as_seen)

    def applies_to(self, topic: Topic) -> bool:
        """Match a topic by its name or else, if they are declared, by its phase and phrase."""
        if topic.name == self.declared_name:
            return topic.kind == self.kind
        return bool(self.phase or self.phrase) and super().applies_to(topic)


def _trainer(name: str, declared: DeclaredDecision) -> type:
    attributes = declared.model_dump(exclude_unset=True) | {"declared_name": name}
    return type(trainer_name(name), (_DeclaredTrainer, BASES[declared.kind]), attributes)
