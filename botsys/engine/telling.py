"""How a game's rules speak to the people at a table."""

import re
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from inspect import cleandoc

SEAT = re.compile(r"\{seat (\d+)\}")


class _Listener(threading.local):
    lines: list[str] | None = None


_listener = _Listener()


def tell(text: str) -> None:
    """Tell the whole table what has just happened. Call it from `deal` or `apply`.

    It does nothing in training, or while a bot tries a move out.
    """
    if _listener.lines is not None:
        _listener.lines.append(str(text))


def seat_name(seat: int) -> str:
    """A placeholder for a seat, counted from 0, in text for people. They see the player's name."""
    return f"{{seat {seat}}}"


def with_names(text: str, names: Sequence[str]) -> str:
    by_number = dict(enumerate(names))
    return SEAT.sub(lambda found: by_number.get(int(found[1]), found[0]), text)


@contextmanager
def listening() -> Iterator[list[str]]:
    """Collect what the rules `tell` in this thread."""
    before, lines = _listener.lines, list[str]()
    _listener.lines = lines
    try:
        yield lines
    finally:
        _listener.lines = before


def documented_rules(game_class: type) -> str:
    """The docstrings of an author's game and of the games that it extends.

    Each class contributes its own docstring or its file's, whichever is longer.
    """
    texts = []
    for cls in game_class.__mro__:
        if cls.__module__.partition(".")[0] != "botsys" and hasattr(cls, "rules_text"):
            module = sys.modules.get(cls.__module__)
            of_file = module.__doc__ if module and hasattr(module, "__file__") else None
            is_generated = (cls.__doc__ or "").startswith(f"{cls.__name__}(")  # By `dataclass`.
            own = None if is_generated else cls.__doc__
            texts.append(max(cleandoc(own or ""), cleandoc(of_file or ""), key=len))
    return "\n\n".join(dict.fromkeys(filter(None, texts)))
