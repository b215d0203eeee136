"""A view as text, for a person at a terminal."""

from typing import Any

from botsys.encoder.data import plain, words
from botsys.encoder.shapes import shape_of

LONGEST_LINE = 100


def view_in_words(view: Any) -> str:
    """Short fields share the first line. A long field, or a board, has lines of its own."""
    data = plain(view)
    fields = data if isinstance(data, dict) else {"view": data}
    short, long = list[str](), list[str]()
    for name, value in fields.items():
        text = _words(value)
        if len(shape_of([value])[0]) > 1 or (isinstance(value, list) and len(text) > LONGEST_LINE):
            long += [f"{name}:", *(f"  {_words(row)}" for row in value)]
        else:
            (short if len(text) < LONGEST_LINE / 2 else long).append(f"{name}: {text}")
    return "\n".join(filter(None, [", ".join(short), *long]))


def _words(value: Any) -> str:
    return f"{value:g}" if isinstance(value, float) else words(value, is_whole=False)
