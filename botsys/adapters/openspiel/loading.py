"""Load an OpenSpiel game, or say why botsys cannot play it.

OpenSpiel prints its own errors before it raises them, so what can be checked is checked first.
"""

import difflib
import re
from typing import Any

from botsys.support.errors import BotsysError, NotFoundError

MOST_FEATURES = 8192


def load(spec: str) -> tuple[str, Any]:
    """The canonical spelling and the game, for a name such as `connect_four(rows=5,columns=6)`."""
    try:
        import pyspiel
    except ImportError as error:
        raise BotsysError("OpenSpiel games need botsys's `openspiel` extra") from error

    spec = re.sub(r"\s*([(),=])\s*", r"\1", spec.strip())
    if not _well_formed(spec):
        raise BotsysError(
            f"{spec!r} is no OpenSpiel game; write one as openspiel:tic_tac_toe, "
            "or as 'openspiel:connect_four(rows=5,columns=6)'"
        )
    known = {kind.short_name: kind for kind in pyspiel.registered_games()}
    try:
        parameters = _checked(pyspiel.game_parameters_from_string(spec), known)
        spec = pyspiel.game_parameters_to_string(parameters)
        game = pyspiel.load_game(spec)
        refusal = _refusal(game, spec)
    except (RuntimeError, ValueError, IndexError) as error:
        raise BotsysError(f"OpenSpiel cannot make {spec}: {str(error).strip()}") from error
    if refusal:
        raise BotsysError(f"cannot play openspiel:{spec}: {refusal}")
    return spec.removesuffix("()"), game


def library() -> str:
    import pyspiel

    return f"OpenSpiel {pyspiel.__version__}"


def in_full_view(game: Any) -> bool:
    kind = game.get_type()
    return bool(kind.information == kind.Information.PERFECT_INFORMATION)


def goal_of(game: Any) -> str:
    """To "win" if there are only winners and losers, and to "score" if it matters by how much."""
    is_contest = game.num_players() > 1 and game.utility_sum() is not None
    return "win" if is_contest and game.max_utility() == 1 else "score"


def tensor_of(game: Any) -> tuple[str, list[int]]:
    """The method that shows a state to one player, and the shape of what it returns.

    With hidden information the history matters too, so the information state is preferred.
    """
    kind = game.get_type()
    if kind.provides_observation_tensor and (
        in_full_view(game) or not kind.provides_information_state_tensor
    ):
        return "observation_tensor", game.observation_tensor_shape()
    return "information_state_tensor", game.information_state_tensor_shape()


def _well_formed(spec: str) -> bool:
    """Whether it reads name(key=value,...), where a value may be such a game itself."""
    innermost = re.compile(r"(?<=\w)\((\w+=[^(),=]*(,\w+=[^(),=]*)*)?\)(?=[,)]|$)", re.ASCII)
    while innermost.search(spec):
        spec = innermost.sub("", spec)
    return bool(re.fullmatch(r"\w+", spec, re.ASCII))


def _checked(asked: dict[str, Any], known: dict[str, Any]) -> dict[str, Any]:
    """The game's name and parameters, in the types that it wants."""
    name = asked.pop("name")
    if name not in known:
        close = difflib.get_close_matches(str(name), known)
        hint = f"; did you mean {' or '.join(close)}?" if close else ""
        raise NotFoundError(f"OpenSpiel has no game {name!r}{hint}")
    usual = known[name].parameter_specification
    for key, value in asked.items():
        if key not in usual:
            raise BotsysError(f"{name} has no parameter {key!r}; it has {sorted(usual) or 'none'}")
        wanted = type(usual[key])
        if isinstance(value, dict):
            asked[key] = _checked(value, known)
        elif wanted is float and type(value) is int:
            asked[key] = float(value)
        elif wanted is not type(value):
            like = "a game, such as goofspiel()" if wanted is dict else f"like {usual[key]!r}"
            raise BotsysError(f"{name}'s {key} must be {like}, not {value!r}")
    return {"name": name, **asked}


def _refusal(game: Any, spec: str) -> str | None:
    kind = game.get_type()
    if kind.dynamics == kind.Dynamics.SIMULTANEOUS:
        wrapped = f"openspiel:turn_based_simultaneous_game(game={spec})"
        return f"its moves are simultaneous; '{wrapped}' takes them in turn"
    if kind.dynamics != kind.Dynamics.SEQUENTIAL:
        return "it is a mean-field game, and not turn-based"
    if kind.chance_mode == kind.ChanceMode.SAMPLED_STOCHASTIC:
        return "it throws its own dice, so no seed could repeat a game"
    if not (kind.provides_observation_tensor or kind.provides_information_state_tensor):
        return "it has no observation or information-state tensor to learn from"
    if not 0 < game.max_utility() - game.min_utility() < float("inf"):
        return "it states no range for its returns"
    actions, features = game.num_distinct_actions(), getattr(game, f"{tensor_of(game)[0]}_size")()
    if min(actions, features, game.max_game_length()) < 1:
        return "with these parameters there is nothing to play"
    if features > MOST_FEATURES:
        return f"it is too large, with {features:,} features; the limit is {MOST_FEATURES:,}"
    return None
