"""What the user docs offer to outside programs, as plain data that a release can store."""

import inspect
from argparse import _SubParsersAction

import botsys
from botsys.cli import build_parser
from botsys.server.app import create_app
from botsys.server.settings import server_settings

_TRAINER = (
    "decision phase phrase model_set feature_version earlier game_version terms regions pairwise "
    "expand fit partial_fit model"
)
_GAME = (
    "name trainers players usual_players version goal teams most_picks board_folder bots_file "
    "strategies pools training baselines"
)
_DECISION = "name phase text"
DOCUMENTED = {
    "Assignment": f"{_DECISION} items slots capacity may_skip",
    "AssignmentTrainer": f"{_TRAINER} item_features slot_features",
    "Bot": "probabilities",
    "BucketTrainer": "model_set buckets",
    "Candidate": "label features",
    "CandidateChoice": f"{_DECISION} candidates may_pass",
    "CandidateChoiceTrainer": f"{_TRAINER} candidate_features",
    "Game": f"{_GAME} features topics start asked picks moves step over scores describe narrate "
    "pauses",
    "Integer": f"{_DECISION} low high",
    "IntegerTrainer": _TRAINER,
    "MultipleChoice": f"{_DECISION} options",
    "MultipleChoiceTrainer": f"{_TRAINER} options",
    "Picks": "state legal candidates options_of",
    "PlainGame": f"{_GAME} deal decision apply score observe show announce clone resample "
    "from_json perfect_information",
    "Recording": "move end",
    "Result": "plots",
    "Setup": "players",
    "StepTable": "state rewards chosen",
    "Subset": f"{_DECISION} candidates fewest most",
    "SubsetTrainer": f"{_TRAINER} candidate_features",
    "YesNo": _DECISION,
    "YesNoTrainer": _TRAINER,
    "load_bot()": "act decide decide_batch",
}
"""The members that the docs show. Any other is internal, and may change."""


def names():
    """Each exported name and documented member, with its parameters if it can be called."""
    exported = {name: getattr(botsys, name) for name in botsys.__all__}
    found = {name: parameters(value) for name, value in exported.items()}
    owners = exported | {"load_bot()": type(botsys.load_bot("random"))}
    for name, documented in DOCUMENTED.items():
        for member in sorted(members(owners[name]) & {*documented.split()}):
            found[f"{name}.{member}"] = parameters(getattr(owners[name], member, None))
    return found


def members(cls):
    return {name for base in cls.mro() for name in [*vars(base), *inspect.get_annotations(base)]}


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
