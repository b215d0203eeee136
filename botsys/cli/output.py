"""Results go to standard output; progress and messages go to standard error."""

import logging
import sys
from collections.abc import Callable
from contextlib import redirect_stdout

import orjson
from rich.console import Console

from botsys.library.progress import messages
from botsys.library.results import Result

# No markup: names that users chose must print as they are.
results = Console(markup=False, highlight=False, emoji=False)


class MessageHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        messages.print(self.format(record))


def print_result(work: Callable[[], Result], as_json: bool) -> None:
    """Run `work` and print its result. With `as_json`, what `work` prints goes to stderr."""
    with redirect_stdout(sys.stderr if as_json else sys.stdout):
        result = work()
    if as_json:  # In UTF-8, as JSON must be, whatever the console's code page.
        sys.stdout.buffer.write(orjson.dumps(result, option=orjson.OPT_APPEND_NEWLINE))
    else:
        print(result)
