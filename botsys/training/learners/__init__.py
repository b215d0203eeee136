"""The ways to learn, each an object for the generation loop to run."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from botsys.engine.game import Game
from botsys.support.errors import BotsysError, explain
from botsys.training.learners.gemp import Gemp
from botsys.training.learners.mirror_descent import MirrorDescent
from botsys.training.learners.qlearning import QLearning
from botsys.training.learners.sparring import SparringLearner
from botsys.training.settings import Settings


def learner_class(game: Game, asked: Mapping[str, Any]) -> type[SparringLearner]:
    """The learner that these settings call for."""
    if asked.get("learner", "self-play") != "self-play":
        return QLearning
    return Gemp if {**game.training, **asked}.get("preset") == "gemp" else MirrorDescent


def settle(game: Game, asked: Mapping[str, Any], schema: type[Settings] | None = None) -> Settings:
    """The settings that were asked for, over what suits the game, over the learner's defaults."""
    schema = schema or learner_class(game, asked).schema
    for name in sorted(asked.keys() - schema.model_fields.keys()):
        flag, learner = name.strip("_").replace("_", "-"), asked.get("learner", "self-play")
        raise BotsysError(f"--{flag} does not apply to --learner {learner}")
    try:
        settings = schema.model_validate({**schema.defaults(game), **asked})
    except ValidationError as error:
        raise BotsysError(explain(error)) from error
    game.setup(settings.players, settings.rounds, settings.rules)
    return settings
