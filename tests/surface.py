"""What botsys offers to outside programs, as plain data that a release can store."""

import inspect
from argparse import _SubParsersAction

import botsys
from botsys.api.app import create_app
from botsys.api.settings import server_settings
from botsys.cli import build_parser


def names():
    """Each public name and member, with its parameters if it can be called."""
    exported = {name: getattr(botsys, name) for name in botsys.__all__}
    found = {name: parameters(value) for name, value in exported.items()}
    for name, cls in (exported | {"load_bot()": type(botsys.load_bot("random"))}).items():
        for member in members(cls) if isinstance(cls, type) else ():
            found[f"{name}.{member}"] = parameters(getattr(cls, member, None))
    return found | {f"load_bot().{each}": None for each in public(vars(botsys.load_bot("random")))}


def members(cls):
    own = [base for base in cls.mro() if base.__module__.startswith("botsys.")]
    return public(name for base in own for name in [*vars(base), *inspect.get_annotations(base)])


def public(names):
    return sorted({name for name in names if not name.startswith("_")})


def parameters(value):
    """As they are written, without types: `seed=None`, and `*` before the keyword-only ones."""
    if not callable(value) or value is botsys.BotsysError:
        return None
    bare = [p.replace(annotation=p.empty) for p in inspect.signature(value).parameters.values()]
    return str(inspect.Signature(bare))[1:-1]


def required_methods():
    """What a subclass must define. One more would break every author's."""
    exported = {name: getattr(botsys, name) for name in botsys.__all__}
    return {
        name: sorted(getattr(cls, "__abstractmethods__", ()))
        for name, cls in exported.items()
        if isinstance(cls, type)
    }


def flags():
    """`command --flag`, and `command --flag choice` for each of its choices."""
    [commands] = [each for each in build_parser()._actions if isinstance(each, _SubParsersAction)]
    return sorted(
        f"{command} {flag} {choice}".strip()
        for command, parser in commands.choices.items()
        for action in parser._actions
        for flag in action.option_strings or [action.dest.upper()]
        for choice in ("", *(action.choices or ()))
    )


def routes(folder):
    """`METHOD /path` for the documented routes, with `?name` for each query parameter."""
    paths = create_app(server_settings(data=folder)).openapi()["paths"]
    return sorted(
        f"{method.upper()} {path}{query}"
        for path, methods in paths.items()
        for method, route in methods.items()
        for query in (
            "",
            *(f"?{each['name']}" for each in route.get("parameters", ()) if each["in"] == "query"),
        )
    )


def keys(printed, within=""):
    """The path to each key of a JSON document."""
    if isinstance(printed, list):
        return sorted({key for each in printed for key in keys(each, within)})
    own = printed.items() if isinstance(printed, dict) else ()
    return sorted(
        path for key, value in own for path in (within + key, *keys(value, f"{within}{key}."))
    )
