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
from botsys.training.learners.temporal_difference import TemporalDifference
from botsys.training.settings import Settings

_FLAGS = {"trace_decay": "lambda"}
_OF_VALUES = {"discount", "trace_decay"}


def learner_class(game: Game, asked: Mapping[str, Any]) -> type[SparringLearner]:
    """The learner that these settings call for."""
    if asked.get("learner", "self-play") != "self-play":
        return QLearning
    settings = {**game.training, **asked}
    if settings.get("preset") == "gemp":
        if game.goal == "score" and type(game).payoffs is Game.payoffs:
            raise BotsysError(f"--preset gemp copies winners, and {game.name} has only scores")
        return Gemp
    wants_values = "playouts" not in asked and asked.keys() & _OF_VALUES
    usually = game.is_quick_to_play_out and game.goal != "score"  # Its scores have no known scale.
    has_playouts = settings.get("playouts", usually) and not wants_values
    return MirrorDescent if has_playouts else TemporalDifference


def settle(game: Game, asked: Mapping[str, Any], schema: type[Settings] | None = None) -> Settings:
    """The settings that were asked for, over what suits the game, over the learner's defaults."""
    schema = schema or learner_class(game, asked).schema
    for name in sorted(asked.keys() - schema.model_fields.keys()):
        flag, learner = _FLAGS.get(name, name).replace("_", "-"), asked.get("learner", "self-play")
        needs = "; it needs --playouts 0" * (learner == "self-play" and name in _OF_VALUES)
        raise BotsysError(f"--{flag} does not apply to --learner {learner}{needs}")
    try:
        settings = schema.model_validate({**schema.defaults(game), **asked})
    except ValidationError as error:
        raise BotsysError(explain(error)) from error
    game.setup(settings.players, settings.rounds, settings.rules)
    return settings
