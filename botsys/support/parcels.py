"""Pack a value for another process, with whatever code of an author's it needs.

That process may share no disk with this one, or may have imported an older copy of a file.
"""

import io
import pickle
import sys
from collections.abc import Callable
from functools import cache, lru_cache
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

import cloudpickle

from botsys.support.authors import is_authors
from botsys.support.errors import BotsysError
from botsys.support.sources import Sources

_CachedFunction = type(cache(len))


class Parcel(NamedTuple):
    sources: list[Sources]
    content: bytes

    def unpack(self) -> Any:
        for sources in self.sources:
            sources.install()
        return pickle.loads(self.content)


def pack(value: object) -> Parcel:
    content = io.BytesIO()
    packer = _Packer(content)
    try:
        packer.dump(value)
    except (pickle.PicklingError, TypeError) as error:
        raise BotsysError(
            f"cannot send the game to a worker ({error}); keep open files, locks and the like out "
            "of the game, its bots and the globals that they use, or use one worker"
        ) from error
    finally:
        for module in packer.loose:
            cloudpickle.unregister_pickle_by_value(module)
    return Parcel([*packer.sources], content.getvalue())


class _Packer(cloudpickle.Pickler):  # type: ignore[misc]
    """Pickles a game's file as source, and code from a notebook or other script by value."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.sources: set[Sources] = set()
        self.loose: set[ModuleType] = set()

    def reducer_override(self, value: Any) -> Any:
        if module := _home(value):
            if isinstance(loader := getattr(module, "__loader__", None), Sources):
                self.sources.add(loader)
            elif not getattr(module, "__package__", None) and is_authors(vars(module)):
                self._send_by_value(module)
                if isinstance(value, _CachedFunction):  # cloudpickle would send only its name.
                    return _cached, (value.__wrapped__, value.cache_parameters())
        return super().reducer_override(value)

    def _send_by_value(self, module: ModuleType) -> None:
        if module.__name__ not in cloudpickle.list_registry_pickle_by_value():
            cloudpickle.register_pickle_by_value(module)
            self.loose.add(module)


def _home(value: object) -> ModuleType | None:
    """The module that pickle would import to find this value, if it is code."""
    if isinstance(value, ModuleType):
        return sys.modules.get(value.__name__)
    is_code = isinstance(value, (type, FunctionType, _CachedFunction))
    return sys.modules.get(value.__module__) if is_code else None


def _cached(function: Callable[..., Any], parameters: dict[str, Any]) -> Callable[..., Any]:
    cached: Callable[..., Any] = lru_cache(**parameters)(function)
    return cached
