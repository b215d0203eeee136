"""The ways to learn, each an object for the generation loop to run."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from botsys.engine.game import Game
from botsys.support.errors import BotsysError, explain
from botsys.training.checkpoint import Checkpoint
from botsys.training.learners.gemp import Gemp
from botsys.training.learners.mirror_descent import MirrorDescent
from botsys.training.learners.online import OnlineLearner
from botsys.training.learners.qlearning import QLearning
from botsys.training.learners.sparring import SparringLearner
from botsys.training.options import flag_of
from botsys.training.settings import Settings

_OF_VALUES = {"discount", "trace_decay", "algorithm", "model_size"}
"""The settings that only `OnlineLearner` has. Giving one, without `playouts`, selects it."""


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
    # Playouts need payoffs of a known scale, which a game for scores lacks.
    usually = game.is_quick_to_play_out and game.goal != "score"
    has_playouts = settings.get("playouts", usually) and not wants_values
    return MirrorDescent if has_playouts else OnlineLearner


def settle(game: Game, asked: Mapping[str, Any]) -> Settings:
    """Merge the settings: those asked for override the game's, which override the learner's."""
    schema = learner_class(game, asked).schema
    return _validated(game, schema, asked, schema.defaults(game), 0)


def settings_of(game: Game, saved: Checkpoint) -> Settings:
    """The settings that a run's checkpoint stores."""
    return _validated(game, learner_class(game, saved.settings).schema, {}, saved.settings, None)


def resumed(game: Game, saved: Checkpoint, asked: Mapping[str, Any], where: Path) -> Checkpoint:
    """The checkpoint with the length that was asked for, which restarts the run's clock.

    Any other change to the settings is refused.
    """
    before, last = settings_of(game, saved), saved.history[-1:]
    if asked.get("learner", before.learner) != before.learner:
        raise BotsysError(f"the run in {where} is another learner's: {before.learner}")
    done = last[0].generation if last else 0
    now = _validated(game, type(before), asked, before.model_dump(), done)
    for name in sorted(asked.keys() - {now.length, "minutes"}):
        if getattr(now, name) != getattr(before, name):
            raise BotsysError(
                f"the run in {where} has {name} = {getattr(before, name)!r}, not "
                f"{getattr(now, name)!r}; only its length can change when it is resumed"
            )
    update: dict[str, Any] = {"settings": now.model_dump(mode="json")}
    if last and ("minutes" in asked or now != before):
        update["clock_start"] = last[0].seconds
    return saved.model_copy(update=update)


def _validated(
    game: Game,
    schema: type[Settings],
    asked: Mapping[str, Any],
    base: Mapping[str, Any],
    done: int | None,
) -> Settings:
    for name in sorted(asked.keys() - schema.model_fields.keys()):
        learner = asked.get("learner", "self-play")
        needs = "; it needs --playouts 0" * (learner == "self-play" and name in _OF_VALUES)
        raise BotsysError(f"{flag_of(name)} does not apply to --learner {learner}{needs}")
    try:
        settings = schema.model_validate({**base, **asked})
        if done is not None:
            settings = schema.model_validate({**base, **asked, **schema.sized(asked, base, done)})
    except ValidationError as error:
        raise BotsysError(explain(error)) from error
    game.setup(settings.players, settings.rounds, settings.rules)
    return settings
