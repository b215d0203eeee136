"""Find an environment by its name, or take the instance that a user has made."""

import copy
import difflib
import importlib
import inspect
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

import gymnasium
import pettingzoo
from gymnasium.envs.registration import load_env_creator
from pettingzoo.env_registry.exceptions import FailedToImport
from pettingzoo.utils.conversions import parallel_to_aec

from botsys.adapters.plain.house_rules import SETTABLE
from botsys.support.errors import BotsysError, NotFoundError

MISSING_PACKAGE = ImportError, FailedToImport, gymnasium.error.DependencyNotInstalled


@dataclass(frozen=True)
class Source:
    """Where a game's environments come from."""

    name: str
    make: Callable[..., Any]
    """It gives a `gymnasium.Env` or a `pettingzoo.AECEnv`."""
    keywords: Mapping[str, Any] = field(default_factory=dict)
    """The keywords of `make` that are house rules, with their defaults."""


def in_gymnasium(name: str) -> Source:
    """`CartPole-v1`, or `my_module:Mine-v0` for one that a module registers."""
    module, _, env_id = name.rpartition(":")
    if module and not _imported(module):
        raise NotFoundError(f"there is no module {module!r} to register {env_id}")
    if not (spec := gymnasium.registry.get(env_id)):
        hint = _hint(env_id, gymnasium.registry, "CartPole-v1")
        raise NotFoundError(f"Gymnasium has no environment {env_id!r}{hint}")
    # A worker may not have registered it, so the spec travels, with the class itself.
    creator: Any = spec.entry_point
    creator = load_env_creator(creator) if isinstance(creator, str) else creator
    make = partial(gymnasium.make, replace(spec, entry_point=creator), disable_env_checker=True)
    given = {**spec.kwargs, "max_episode_steps": spec.max_episode_steps}
    return Source(f"gymnasium:{env_id}", make, _keywords(creator, make, given))


def in_pettingzoo(name: str) -> Source:
    """`tictactoe_v3`, `classic/tictactoe-v3`, or a module with `env` or `parallel_env`."""
    known = {
        _short_name(spec.id): spec
        for spec in (*pettingzoo.parallel_registry.values(), *pettingzoo.aec_registry.values())
    }
    given: Mapping[str, Any] = {}
    if spec := known.get(_short_name(name)):
        name, creator, given = _short_name(name), spec.make, spec.kwargs
    elif not (module := _imported(name)):
        hint = _hint(name, known, "tictactoe_v3")
        raise NotFoundError(f"{name!r} is no environment of PettingZoo's, and no module{hint}")
    elif not (found := [*filter(None, map(vars(module).get, ("env", "parallel_env", "raw_env")))]):
        raise BotsysError(f"the module {name} must define `env()` or `parallel_env()`")
    else:
        creator = found[0]
    make = partial(_in_turns, creator)
    return Source(f"pettingzoo:{name}", make, _keywords(creator, creator, given))


def of_instance(env: Any) -> Source:
    """Games are played in copies, so the instance is left as it is."""
    if isinstance(env, gymnasium.Env):
        name = f"gymnasium:{env.spec.id if env.spec else type(env.unwrapped).__name__}"
    elif isinstance(env, pettingzoo.AECEnv | pettingzoo.ParallelEnv):
        own = getattr(env.unwrapped, "metadata", {}).get("name") or type(env.unwrapped).__name__
        name = f"pettingzoo:{own}"
    else:
        raise BotsysError(f"game: give one Env, AECEnv or ParallelEnv, not a {type(env).__name__}")
    try:
        original = copy.deepcopy(env)
    except TypeError as error:
        raise BotsysError(
            f"cannot copy the environment ({error}); give one that has not rendered, or its name"
        ) from error
    return Source(name, partial(_in_turns, partial(_copy, original)))


def _copy(original: Any) -> Any:
    env = copy.deepcopy(original)
    env.unwrapped.render_mode = None  # With "human", every game would open a window.
    return env


def _in_turns(creator: Callable[..., Any], /, **keywords: Any) -> Any:
    """The agents of a parallel environment choose in turn, and see no choice before all have."""
    env = creator(**keywords)
    if isinstance(env, pettingzoo.ParallelEnv):
        return parallel_to_aec(env)
    if not isinstance(env, pettingzoo.AECEnv | gymnasium.Env):
        raise BotsysError(f"{creator!r} must return an environment, not {env!r}")
    return env


def _keywords(
    creator: Callable[..., Any], make: Callable[[], Any], given: Mapping[str, Any]
) -> dict[str, Any]:
    """The house rules and their defaults. With `**kwargs`, the environment class's count too."""
    own = [*inspect.signature(creator).parameters.values()]
    if any(each.kind is each.VAR_KEYWORD for each in own):
        env = make()
        own = [*inspect.signature(type(getattr(env, "unwrapped", env))).parameters.values(), *own]
    usual = {each.name: each.default for each in own} | dict(given)
    return {k: v for k, v in usual.items() if isinstance(v, SETTABLE) and k != "render_mode"}


def _short_name(env_id: str) -> str:
    return env_id.rpartition("/")[2].replace("-v", "_v")


def _imported(name: str) -> ModuleType | None:
    """Import a module that is installed or in the current folder. None if there is none."""
    if not all(part.isidentifier() for part in name.split(".")):
        return None
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        if not f"{name}.".startswith(f"{error.name}."):
            raise
    return None


def _hint(name: str, known: Iterable[str], example: str) -> str:
    close = difflib.get_close_matches(name, known, 2)
    return f"; did you mean {' or '.join(close)}?" if close else f"; give one such as {example}"
