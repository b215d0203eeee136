"""The person at the keyboard, in the shape of a bot."""

import difflib
import sys
from collections.abc import Callable, Mapping
from textwrap import indent

import numpy as np

from botsys.cli.output import results
from botsys.decisions.picks import Picks, Topic
from botsys.engine.bot import Bot
from botsys.support.arrays import Floats

_QUIT = "quit"
_INDENT = "    "


class Person(Bot):
    """Answers one pick at a time. Raises EOFError when the person leaves."""

    def __init__(self, position: Callable[[], str]) -> None:
        self.position = position

    def probabilities(self, picks: Picks) -> Floats:
        options = picks.options_of(0)
        # Numbered among all the options, so that a square keeps its number as the board fills.
        legal = {str(index + 1): options[index] for index in np.flatnonzero(picks.legal[0])}
        choice = picks.topic.dominant or self._ask(picks.topic, legal)
        chances = np.zeros((1, picks.legal.shape[1]))
        chances[0, options.index(choice)] = 1
        return chances

    def _ask(self, topic: Topic, legal: Mapping[str, str]) -> str:
        if len(legal) == 1:
            return next(iter(legal.values()))
        results.print(indent(self.position(), _INDENT), style="cyan", soft_wrap=True)
        question, words = _question(topic, legal)
        while True:
            typed = input(indent(f"{question} > ", _INDENT))
            if not sys.stdin.isatty():  # Piped input is not echoed, so print it.
                print(typed)
            choice = understand(typed, {_QUIT: _QUIT} | words)
            if choice is not None and choice in legal.values():
                return choice
            if choice == _QUIT:
                raise EOFError
            print(f"{_INDENT}Sorry, which one? Type one of the options, or {_QUIT}.")


def _question(topic: Topic, legal: Mapping[str, str]) -> tuple[str, dict[str, str]]:
    """What to ask, and the option that each accepted answer stands for."""
    options = [*legal.values()]
    words = {option.casefold(): option for option in options}
    if topic.kind == "yes-no":
        no, yes = options
        subject = (topic.name if yes == "yes" else yes).capitalize()
        return f"{subject}? ({yes}, or Enter for {no})", {"": no, "no": no, "yes": yes} | words
    if any(option.isdecimal() for option in options):  # Numbering these would mislead.
        return f"{', '.join(options)}\n{topic.name}", words
    menu = "  ".join(f"[{number}] {option}" for number, option in legal.items())
    return f"{menu}\n{topic.name}", {**legal, **words}


def understand(typed: str, words: Mapping[str, str]) -> str | None:
    """The meaning in `words` of what was typed, even a prefix or a typo. None if unclear."""
    typed = typed.strip().casefold()
    if typed in words:
        return words[typed]
    if not typed.isalpha():  # One wrong digit is another move, so only letters are forgiven.
        return None
    near = [word for word in words if word.startswith(typed)]
    meanings = {words[word] for word in near or difflib.get_close_matches(typed, words, cutoff=0.7)}
    return meanings.pop() if len(meanings) == 1 else None
