"""The person at the keyboard, in the shape of a bot."""

import difflib
from collections.abc import Callable, Mapping, Sequence
from textwrap import indent

import numpy as np

from botsys.cli.output import results
from botsys.decisions.picks import Picks, Topic
from botsys.engine.bot import Bot
from botsys.support.arrays import Floats

_QUIT = "quit"


class Person(Bot):
    """Answers one pick at a time. Raises EOFError when the person leaves."""

    def __init__(self, position: Callable[[], str]) -> None:
        self.position = position

    def probabilities(self, picks: Picks) -> Floats:
        options = picks.options_of(0)
        legal = [
            option for option, allowed in zip(options, picks.legal[0], strict=False) if allowed
        ]
        if picks.topic.dominant in legal:
            choice = picks.topic.dominant
        else:
            choice = legal[0] if len(legal) == 1 else self._ask(picks.topic, legal)
        chances = np.zeros((1, picks.legal.shape[1]))
        chances[0, options.index(choice)] = 1
        return chances

    def _ask(self, topic: Topic, options: Sequence[str]) -> str:
        results.print(indent(self.position(), "    "), style="cyan", soft_wrap=True)
        question, words = _question(topic, options)
        while True:
            choice = understand(input(f"    {question} > "), {_QUIT: _QUIT} | words)
            if choice is not None and choice in options:
                return choice
            if choice == _QUIT:
                raise EOFError
            print(f"    Sorry, which one? Type {', '.join(options)} or {_QUIT}.")


def _question(topic: Topic, options: Sequence[str]) -> tuple[str, dict[str, str]]:
    """What to ask, and the option that each accepted answer stands for."""
    words = {option.casefold(): option for option in options}
    if topic.kind == "yes-no":
        no, yes = options
        subject = topic.text or f"{topic.name if yes == 'yes' else yes}?".capitalize()
        return f"{subject} ({yes}, or Enter for {no})", {"": no, "no": no, "yes": yes} | words
    if any(option.isdecimal() for option in options):  # Numbering these would mislead.
        return f"{topic.text or topic.name}: {', '.join(options)}", words
    numbers = {str(number): option for number, option in enumerate(options, start=1)}
    menu = "  ".join(f"[{number}] {option}" for number, option in numbers.items())
    return f"{topic.text or topic.name}: {menu}", numbers | words


def understand(typed: str, words: Mapping[str, str]) -> str | None:
    """What a word, its start or a near miss stands for, or None if that is unclear."""
    typed = typed.strip().casefold()
    if typed in words:
        return words[typed]
    if not typed.isalpha():  # One wrong digit is another move, so only letters are forgiven.
        return None
    near = [word for word in words if word.startswith(typed)]
    meanings = {words[word] for word in near or difflib.get_close_matches(typed, words, cutoff=0.7)}
    return meanings.pop() if len(meanings) == 1 else None
