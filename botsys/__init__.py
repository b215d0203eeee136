"""Tiny, fast, strong bots for turn-based games.

These names are all that a game's author needs. They load on first use, so that importing the
package, as `botsys --help` does, costs nothing.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from botsys.adapters.plain.game import PlainGame
    from botsys.adapters.plain.rule_bot import RuleBot
    from botsys.decisions.choice import Choice
    from botsys.decisions.kinds import (
        Assignment,
        Candidate,
        CandidateChoice,
        Decision,
        Integer,
        MultipleChoice,
        Subset,
        YesNo,
    )
    from botsys.decisions.picks import Picks, Topic
    from botsys.engine.bot import Bot
    from botsys.engine.game import Game
    from botsys.engine.practice import Pauses, Sparring
    from botsys.engine.rules import NOT_ASKED, Setup
    from botsys.engine.telling import seat_name, tell
    from botsys.learning.buckets import BucketTrainer
    from botsys.learning.kinds import (
        AssignmentTrainer,
        CandidateChoiceTrainer,
        IntegerTrainer,
        MultipleChoiceTrainer,
        SubsetTrainer,
        YesNoTrainer,
    )
    from botsys.learning.options import FitOptions
    from botsys.library.checking import check_game
    from botsys.library.loading import load_bot
    from botsys.library.matches import evaluate
    from botsys.library.playtesting import playtest
    from botsys.library.recording import Recording
    from botsys.library.results import Result
    from botsys.library.runs import train
    from botsys.library.tournaments import tournament
    from botsys.models.model import Model
    from botsys.steps.table import StepTable
    from botsys.support.errors import BotsysError

__all__ = [
    "NOT_ASKED",
    "Assignment",
    "AssignmentTrainer",
    "Bot",
    "BotsysError",
    "BucketTrainer",
    "Candidate",
    "CandidateChoice",
    "CandidateChoiceTrainer",
    "Choice",
    "Decision",
    "FitOptions",
    "Game",
    "Integer",
    "IntegerTrainer",
    "Model",
    "MultipleChoice",
    "MultipleChoiceTrainer",
    "Pauses",
    "Picks",
    "PlainGame",
    "Recording",
    "Result",
    "RuleBot",
    "Setup",
    "Sparring",
    "StepTable",
    "Subset",
    "SubsetTrainer",
    "Topic",
    "YesNo",
    "YesNoTrainer",
    "check_game",
    "evaluate",
    "load_bot",
    "playtest",
    "seat_name",
    "tell",
    "tournament",
    "train",
]
_HOMES = (
    "support.errors",
    "engine.telling",
    "decisions.picks",
    "decisions.kinds",
    "decisions.choice",
    "engine.bot",
    "engine.rules",
    "engine.practice",
    "engine.game",
    "steps.table",
    "models.model",
    "learning.options",
    "learning.buckets",
    "learning.kinds",
    "adapters.plain.game",
    "adapters.plain.rule_bot",
    "library.loading",
    "library.checking",
    "library.matches",
    "library.tournaments",
    "library.runs",
    "library.recording",
    "library.playtesting",
)


def __getattr__(name: str) -> object:
    for home in _HOMES if name in __all__ else ():
        if found := getattr(importlib.import_module(f"{__name__}.{home}"), name, None):
            globals()[name] = found  # Rules look these up on every move.
            return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__  # For completion in a notebook.
