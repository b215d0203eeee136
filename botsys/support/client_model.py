"""The base of every model that a client's JSON is read into."""

from typing import Any, get_origin

from pydantic import BaseModel, ConfigDict, model_validator


class ClientModel(BaseModel):
    """It refuses unknown keys, and reads unset fields as C#, Go and Java write them.

    An optional field that is null or "" counts as left out, and a required list that is null is
    empty.
    """

    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _read_unset_fields(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        unset = [key for key, value in given.items() if _is_unset(value)]
        if not unset:
            return given
        fields = dict(given)
        for key in cls.model_fields.keys() & unset:
            if not cls.model_fields[key].is_required():
                del fields[key]
            elif fields[key] is None and get_origin(cls.model_fields[key].annotation) is list:
                fields[key] = []
        return fields


def _is_unset(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value)
