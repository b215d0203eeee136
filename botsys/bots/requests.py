"""Check the state and the rules of a request for a decision, in whichever form they come."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from pydantic import TypeAdapter, ValidationError

from botsys.bots.trained import route
from botsys.decisions.described import GenericState, ViewState, check_size, describe
from botsys.decisions.kinds import Decision
from botsys.engine.request import StateSchema
from botsys.engine.spec import GameSpec
from botsys.learning.trainer import Trainer
from botsys.support.errors import BotsysError, TooLargeError, explain


class Encoded(NamedTuple):
    """A state that a request describes by its features or by a view."""

    described: GenericState | ViewState
    features: list[float]
    decision: Decision


class Whole(NamedTuple):
    """A game's whole state, as a request carries it."""

    value: Any
    field: str


def checked_state(game: GameSpec, trainers: Sequence[Trainer], state: object, field: str) -> Any:
    """An `Encoded`, a `Whole`, or a state of the game's own schema. Errors name the `field`."""
    if game.state_schema:
        return _validated(_adapter(game.state_schema, "state"), state, field)
    if not isinstance(state, Mapping):
        return _validated(_GENERIC, state, field)
    # A client may have one class for all forms, and send the other forms' fields empty.
    own = game.own_state
    if own and own.key in state and not (state.get("decision") and _is_empty(state[own.key])):
        fields = _without_empty(state, "features", "view", "decision")
        value = _validated(_own_adapter(own.schema), fields, field)[own.key]
        return Whole(value, f"{field}.{own.key}")
    has_view = state.get("view") is not None
    fields = _without_empty(state, "features" if has_view else "view", own and own.key)
    if isinstance(fields.get("decision"), Decision):
        fields["decision"] = describe(fields["decision"])
    described = _validated(_VIEW if has_view else _GENERIC, fields, field)
    try:
        check_size([described])
        if has_view:
            return Encoded(described, *game.encode_request(described))
        trainer = trainer_of(described, game, trainers)
        if trainer and trainer.model_set == "*":
            raise BotsysError(f"decision: {trainer.name} takes that name for itself")
    except BotsysError as error:
        kind = TooLargeError if isinstance(error, TooLargeError) else BotsysError
        raise kind(f"{field}: {error}") from error
    return Encoded(described, described.features, described.decision.decision())


def checked_rules(game: GameSpec, rules: object) -> object:
    if (schema := game.state_schema) and schema.rules and rules is not None:
        return _validated(_adapter(schema, "rules"), rules, "rules")
    if rules and game.constructor_rules:
        raise BotsysError("rules: they are set when the bot is loaded or served, by --rule")
    if rules:
        raise BotsysError(f"rules: {game.name} has no house rules to set")
    return rules


def trainer_of(state: GenericState, game: GameSpec, trainers: Sequence[Trainer]) -> Trainer | None:
    """This decision's trainer, if any. The state must have its features, or else the game's."""
    if trainer := route(trainers, state.decision.decision().topic):
        state.check_features(trainer.features, trainer.name)
    elif game.features:
        state.check_features(game.features, "the game")
    return trainer


def _without_empty(state: Mapping[str, Any], *keys: object) -> dict[str, Any]:
    return {key: each for key, each in state.items() if not (key in keys and _is_empty(each))}


def _is_empty(value: object) -> bool:
    return value is None or (isinstance(value, str | list) and not value)


_GENERIC, _VIEW = TypeAdapter(GenericState), TypeAdapter(ViewState)
_own_adapter = cache(TypeAdapter[Any])


@cache
def _adapter(schema: StateSchema, part: str) -> TypeAdapter[Any]:
    return TypeAdapter(getattr(schema, part))


def _validated(adapter: TypeAdapter[Any], value: object, field: str) -> Any:
    try:
        return adapter.validator.validate_python(value)
    except ValidationError as error:
        raise BotsysError(explain(error, field)) from error
