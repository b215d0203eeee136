"""A deep copy that shares whatever cannot change, such as a frozen card, and so is quick."""

import copy
import random
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Iterable
from enum import Enum
from functools import lru_cache
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any, TypeVar

Value = TypeVar("Value")

MOST_REMEMBERED = 100_000
_ATOMS: set[type] = {type(None), bool, int, float, complex, str, bytes, range, type}
_ATOMS |= {FunctionType, ModuleType}
_MAPPINGS = {dict, Counter, OrderedDict, defaultdict}
_HOOKS = "__deepcopy__", "__reduce_ex__", "__reduce__", "__getstate__", "__setstate__", "__new__"
_frozen: dict[int, object] = {}
"""Values known to be immutable, by id. Holding a reference stops an id from being reused."""


def is_immutable(value: Any) -> bool:
    """Whether nothing in it can change, and it equals any copy of itself."""
    if type(value) in _ATOMS or id(value) in _frozen:
        return True
    if isinstance(value, tuple | frozenset):
        parts: Iterable[Any] = value
    elif (params := getattr(value, "__dataclass_params__", None)) and params.frozen and params.eq:
        parts = [getattr(value, name, None) for name in value.__dataclass_fields__]
    elif isinstance(value, Enum):
        parts = ()
    else:
        return False
    if not all(map(is_immutable, parts)):
        return False
    if len(_frozen) >= MOST_REMEMBERED:
        _frozen.clear()
    _frozen[id(value)] = value
    return True


def deep_copy(value: Value) -> Value:
    copied: Value = _copy(value, {})
    return copied


def _copy(value: Any, memo: dict[int, Any]) -> Any:
    kind: Any = type(value)
    key = id(value)
    if kind in _ATOMS or key in _frozen:
        return value
    if key in memo:
        return memo[key]
    if kind is list:
        own = memo[key] = value.copy()
        if not _are_shared(value):
            own[:] = [_copy(each, memo) for each in value]
    elif kind in _MAPPINGS and (_are_shared(value) or all(map(is_immutable, value))):
        own = memo[key] = value.copy()
        _copy_values(own, memo)
    elif is_immutable(value):
        return value
    elif kind is tuple:
        own = memo.setdefault(key, tuple([_copy(each, memo) for each in value]))
    elif kind in (set, deque) and all(map(is_immutable, value)):
        own = memo[key] = value.copy()
    elif _is_ordinary(kind):
        own = memo[key] = object.__new__(kind)
        vars(own).update(vars(value))
        _copy_values(vars(own), memo)
    elif kind is BuiltinFunctionType:  # `copy` would leave a method bound to the original.
        owner = _copy(value.__self__, memo)
        own = value if owner is value.__self__ else getattr(owner, value.__name__)
    elif isinstance(value, random.Random):  # Its state is immutable, so a shallow copy will do.
        own = memo[key] = copy.copy(value)
    else:
        own = copy.deepcopy(value, memo)
    return own


def _copy_values(mapping: dict[Any, Any], memo: dict[int, Any]) -> None:
    for name, each in mapping.items():
        if type(each) not in _ATOMS:
            mapping[name] = _copy(each, memo)


def _are_shared(values: Iterable[Any]) -> bool:
    return _ATOMS.issuperset(map(type, values)) or all(map(_frozen.__contains__, map(id, values)))


@lru_cache(maxsize=4096)
def _is_ordinary(kind: Any) -> bool:
    """Whether its instances are no more than their attributes."""
    has_slots = any(vars(base).get("__slots__") for base in kind.__mro__)
    is_plain = all(getattr(kind, name, None) is getattr(object, name, None) for name in _HOOKS)
    return is_plain and not has_slots and kind.__dictoffset__ != 0
