"""The TypeScript declarations of `bot.mjs`. Request types come from the game's JSON schemas."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from botsys.engine.spec import GameSpec
from botsys.export.javascript import RUNTIME
from botsys.export.packing import schemas_of

_GENERIC_ACTION = "boolean | number | bigint | string | (number | null)[] | null"


def declarations(game: GameSpec, names: Sequence[str]) -> str:
    schemas = schemas_of(game)
    types = {
        "BotName": f"{_one_of(names)} | (string & {{}})",
        "Action": _one_of(game.options) if game.state_schema else _GENERIC_ACTION,
        "Rules": "Record<string, never>",
        "View": "never",
    }
    if "view" in schemas:
        types["Action"] = "any"  # A choice's moves are the game's own.
    for part, schema in schemas.items():
        named = {part.title(): schema, **schema.get("$defs", {})}
        types |= {name: _type(own) for name, own in named.items()}
    own = "".join(f"\nexport type {name} = {text};\n" for name, text in types.items())
    return (RUNTIME / "bot.d.mts").read_text("utf-8") + own


def _one_of(values: Iterable[Any]) -> str:
    return " | ".join(map(json.dumps, values))


def _type(schema: dict[str, Any]) -> str:
    match schema:
        case {"$ref": path}:
            return str(path.rpartition("/")[2])
        case {"anyOf": choices} | {"oneOf": choices}:
            return " | ".join(map(_type, choices))
        case {"const": value}:
            return _one_of([value])
        case {"enum": values}:
            return _one_of(values)
        case {"items": {"type": "number"}}:
            return "ArrayLike<number>"
        case {"items": item}:
            return f"ReadonlyArray<{_type(item)}>"
        case {"properties": fields}:
            required = schema.get("required", ())
            lines = (_field(name, field, name in required) for name, field in fields.items())
            return f"{{\n{''.join(lines)}}}"
        case {"type": "integer"}:
            return "number | bigint" if schema.get("maximum", 0) > 2**53 else "number"
    return str(schema.get("type", "unknown"))


def _field(name: str, schema: dict[str, Any], is_required: bool) -> str:
    note = f"  /** {schema['description']} */\n" if "description" in schema else ""
    key = name if name.isidentifier() else json.dumps(name)
    return f"{note}  {key}{'' if is_required else '?'}: {_type(schema)};\n"
