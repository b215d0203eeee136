"""Run rules that draw from the global random generators, or print, repeatably and quietly."""

import io
import random
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

_globals_in_use = threading.RLock()
"""Guards the global generators and `sys.stdout`, which all of a server's threads share."""
_LUCKY = "deal", "apply", "resample"
_OTHERS = "decision", "score", "observe", "winners", "clone"


class _Sink(io.TextIOBase):
    was_written_to = False

    def write(self, text: str) -> int:
        self.was_written_to = True
        return len(text)


class Isolation(NamedTuple):
    """Which globals a game's rules use: `random`, `numpy.random`, and standard output."""

    random: bool = False
    numpy: bool = False
    prints: bool = False

    def call(self, seed: int | None, function: Callable[..., Any], *arguments: Any) -> Any:
        """Call `function` with those generators seeded and prints dropped, then restore them."""
        seeds_random, seeds_numpy = (own and seed is not None for own in self[:2])
        with _globals_in_use:
            stdout = sys.stdout
            before = seeds_random and random.getstate()
            numpys = seeds_numpy and np.random.get_state()
            if seeds_random:
                random.seed(seed)
            if seeds_numpy:
                np.random.seed((seed or 0) % 2**32)
            sys.stdout = _Sink() if self.prints else stdout
            try:
                return function(*arguments)
            finally:
                sys.stdout = stdout
                if before:
                    random.setstate(before)
                if numpys:
                    np.random.set_state(numpys)

    def install(self, rules: object) -> None:
        """Have every call of these rules' methods go through `call`."""
        for name in (*_LUCKY, *_OTHERS * self.prints) if any(self) else ():
            vars(rules)[name] = _Isolated(self, rules, name)


class _Isolated(NamedTuple):
    isolation: Isolation
    rules: object
    method: str

    def __call__(self, *arguments: Any) -> Any:
        rng = arguments[-1] if self.method in _LUCKY and any(self.isolation[:2]) else None
        function = getattr(type(self.rules), self.method)
        return self.isolation.call(rng and rng.getrandbits(64), function, self.rules, *arguments)


@contextmanager
def watched() -> Iterator[Callable[[], Isolation]]:
    """Seed and silence a block. Yields a function that reports which globals it has used."""
    with _globals_in_use:
        before = random.getstate(), np.random.get_state(), sys.stdout
        random.seed(0)
        np.random.seed(0)
        sys.stdout = sink = _Sink()
        seeded = _generators()

        def reached() -> Isolation:
            own, numpys = _generators()
            return Isolation(own != seeded[0], numpys != seeded[1], sink.was_written_to)

        try:
            yield reached
        finally:
            random.setstate(before[0])
            np.random.set_state(before[1])
            sys.stdout = before[2]


def _generators() -> tuple[object, object]:
    return random.getstate(), [np.asarray(each).tolist() for each in np.random.get_state()]
