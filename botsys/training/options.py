"""The options of a training run, from which its flags, its keywords and its request are made.

Each learner's `Settings` has the defaults and the bounds of those that apply to it. This file
imports nothing heavy, so that `botsys --help` stays instant.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any, Literal, NamedTuple, get_args

from typing_extensions import Doc, TypedDict


class TrainingOptions(TypedDict, total=False, closed=True):
    seed: Annotated[int, Doc("the same seed gives the same result")]
    num_players: Annotated[int, Doc("seats at the table")]
    num_rounds: Annotated[int, Doc("rounds in a game")]
    rule: Annotated[Mapping[str, Any], Doc("house rules")]
    minutes: Annotated[float, Doc("the wall time (3); when a run is resumed, so many more")]
    generations: Annotated[int, Doc("how many follow the random bootstrap")]
    games: Annotated[int, Doc("games in each generation")]
    opponents: Annotated[Sequence[str] | str, Doc("only these: bots, self, past")]
    curriculum: Annotated[Literal["learned", "fixed"], Doc("how opponents are picked")]
    learner: Annotated[
        Literal["self-play", "qlearning", "opponent-modeling"], Doc("the last two fill a Q-table")
    ]
    preset: Annotated[Literal["default", "gemp"], Doc("the learning recipe")]
    algorithm: Annotated[Literal["ppo", "td", "hedge"], Doc("by default, the game decides")]
    model_family: Annotated[Literal["logistic", "mlp"], Doc("by default, logistic unless weaker")]
    model_size: Annotated[int, Doc("a network's width; by default, it follows the minutes")]
    playouts: Annotated[int, Doc("for each option; 0 learns from a value model")]
    learning_rate: Annotated[float, Doc("the size of a learning step (Q-tables 0.1)")]
    discount: Annotated[float, Doc("the factor for each later decision (1; Q-tables 0.95)")]
    lambda_: Annotated[float, Doc("λ of the value model's labels")]
    episodes: Annotated[int, Doc("a Q-table's games in all (50,000)")]
    save_interval: Annotated[int, Doc("a Q-table's games for each snapshot (1,000)")]
    epsilon: Annotated[float, Doc("a Q-table's chance of a random move (0.3)")]
    epsilon_decay: Annotated[float, Doc("the factor on epsilon for each game (0.9995)")]
    epsilon_min: Annotated[float, Doc("the floor of epsilon (0.01)")]


SETTING_NAMES = {
    "num_players": "players",
    "num_rounds": "rounds",
    "rule": "rules",
    "lambda_": "trace_decay",
}
"""Where a checkpoint stores an option under another name."""


class Option(NamedTuple):
    name: str
    type: Any
    help: str


def each_option() -> Iterator[Option]:
    for name, annotation in TrainingOptions.__annotations__.items():
        kind, doc = get_args(annotation)
        yield Option(name, kind, doc.documentation)


def as_settings(options: Mapping[str, Any]) -> dict[str, Any]:
    settings = {SETTING_NAMES.get(name, name): value for name, value in options.items()}
    if isinstance(settings.get("opponents"), str):
        settings["opponents"] = [settings["opponents"]]
    return settings


def flag_of(name: str) -> str:
    """The command-line flag of an option or a setting, such as `--lambda` for `trace_decay`."""
    name = next((option for option, own in SETTING_NAMES.items() if own == name), name)
    return "--" + name.rstrip("_").replace("_", "-")
