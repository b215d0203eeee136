"""A deep copy through pickle, which is several times faster than `copy.deepcopy`."""

import io
import pickle
from types import FunctionType
from typing import Any, TypeVar
from weakref import WeakValueDictionary

Value = TypeVar("Value")

_CODE: WeakValueDictionary[int, Any] = WeakValueDictionary()


def deep_copy(value: Value) -> Value:
    try:
        content = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    except (pickle.PicklingError, AttributeError):
        file = io.BytesIO()
        _Copier(file, pickle.HIGHEST_PROTOCOL).dump(value)
        content = file.getvalue()
    copy: Value = pickle.loads(content)
    return copy


class _Copier(pickle.Pickler):
    """Slower, but shares the classes that pickle cannot find by name, such as a notebook's."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, (type, FunctionType)) and value is not _code:
            if id(value) not in _CODE:
                _CODE[id(value)] = value
            return _code, (id(value),)
        return NotImplemented


def _code(key: int) -> Any:
    return _CODE[key]
