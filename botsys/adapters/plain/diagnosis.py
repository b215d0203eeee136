"""Find the line of an author's rules that keeps a seed from repeating a game, or spoils a copy."""

import inspect
import os
import pickle
import random
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from types import FrameType, FunctionType, ModuleType
from typing import Any

from botsys.adapters.plain.authored import AuthoredRules, defines, random_moves
from botsys.support.authors import authors_line, is_authors

MOST_MOVES, GAMES = 300, 3
_UNSEEDED = {os.urandom, time.time, time.time_ns, time.perf_counter, time.monotonic}


def why_games_differ(rules: AuthoredRules[Any], players: int) -> str | None:
    play = partial(_play, rules, players)
    if place := _unseeded_draw(play):
        return f"{place} draws luck that no seed controls; draw from the `rng` of each call"
    outside = [(name, value, _snapshot(value)) for name, value in _outside_the_state(rules)]
    play()
    for name, value, before in outside:
        if _snapshot(value) != before and (place := _changing_line(value, play)):
            return (
                f"{place} changes {name}, which is shared between games; "
                "keep all that changes in the state, and draw luck from the `rng` of each call"
            )
    return None


def why_copies_differ(rules: AuthoredRules[Any], players: int) -> str | None:
    clone = place_of(rules, "clone") if defines(rules, "clone") else "the default `clone`"
    for state, seat, action in _moves(rules, players):
        readers = {"decision": (), "observe": (seat,)}
        for name, arguments in readers.items():
            read = partial(getattr(rules, name), state, *arguments)
            if _changes(state, read) and (place := _changing_line(state, read)):
                return f"{place} changes the state while `{name}` runs, which must change nothing"
        copy = rules.clone(state)
        if not (asked := rules.decision(copy)) or asked[0] != seat:
            return f"{clone} loses part of the state; it must copy all of it"
        move = partial(rules.apply, copy, asked[1].action(action), random.Random(0))
        if place := _changing_line(state, move):
            return (
                f"{place} changes the original when it runs on a copy, so state is shared between "
                f"copies; let {clone} copy every list, dict and object inside"
            )
    return None


def place_of(rules: object, method: str) -> str:
    function = inspect.unwrap(getattr(type(rules), method))
    if function.__module__.startswith("botsys."):  # It is inherited, or an adapter's.
        return f"`{method}`"
    code = function.__code__
    return f"`{method}` ({code.co_filename}, line {code.co_firstlineno})"


def _moves(rules: AuthoredRules[Any], players: int) -> Iterator[tuple[Any, int, tuple[int, ...]]]:
    """Each state of a few random games, with the seat and the picks that come next."""
    rng = random.Random(0)
    for _ in range(GAMES):
        for state, asked, chosen in islice(random_moves(rules, players, rng), MOST_MOVES):
            if asked:
                rules.observe(state, asked[0])
                yield state, asked[0], chosen


def _play(rules: AuthoredRules[Any], players: int) -> None:
    for _ in _moves(rules, players):
        pass


def _unseeded_draw(run: Callable[[], object]) -> str | None:
    places = list[str | None]()

    def notice(frame: FrameType, event: str, called: Any) -> None:
        is_seeding = event == "call" and frame.f_code is random.Random.seed.__code__
        is_logging = frame.f_globals.get("__name__") == "logging"
        if (is_seeding and frame.f_locals["a"] is None) or (
            event == "c_call" and called in _UNSEEDED and not is_logging
        ):
            places.append(authors_line(frame))

    before = sys.getprofile()
    sys.setprofile(notice)
    try:
        run()
    finally:
        sys.setprofile(before)
    return next(filter(None, places), None)


def _outside_the_state(rules: object) -> Iterator[tuple[str, Callable[[], Any]]]:
    """The author's globals, attributes and default arguments, each with a way to read it."""
    modules = [sys.modules.get(kind.__module__) for kind in type(rules).__mro__]
    modules += [own for module in modules if module for own in map(_home, vars(module).values())]
    authors = [own for own in dict.fromkeys(modules) if own and is_authors(vars(own))]
    classes = [own for module in authors for own in vars(module).values() if _is_own(own, authors)]
    for owner in *authors, *classes, rules:
        for name, value in [*vars(owner).items()]:
            if isinstance(value, FunctionType):
                yield f"a default argument of `{name}`", partial(getattr, value, "__defaults__")
            elif not (name.startswith("__") or isinstance(value, type | ModuleType)):
                yield f"`{name}`", partial(getattr, owner, name)


def _home(value: object) -> ModuleType | None:
    if isinstance(value, ModuleType):
        return value
    return sys.modules.get(getattr(value, "__module__", ""))


def _is_own(value: object, authors: list[ModuleType]) -> bool:
    return isinstance(value, type) and _home(value) in authors


def _snapshot(value: Any) -> object:
    value = value() if isinstance(value, partial) else value
    with suppress(Exception):  # Pickling fails in many ways.
        pickler = _Snapshot()
        pickler.dump(value)
        return pickler.parts
    return repr(value)


class _Snapshot(pickle.Pickler):
    """Pickles without a memo, so equal values give equal bytes even if they share objects."""

    def __init__(self) -> None:
        self.parts = list[bytes]()
        super().__init__(self)
        self.fast = True

    def write(self, part: Any) -> None:
        self.parts.append(bytes(part))


def _changes(value: Any, run: Callable[[], object]) -> bool:
    before = _snapshot(value)
    run()
    return _snapshot(value) != before


def _changing_line(value: Any, run: Callable[[], object]) -> str | None:
    """The first line of the author's after which the value is no longer what it was."""
    before, lines = _snapshot(value), list[str | None]()
    found = list[str | None]()

    def step(frame: FrameType, event: str, _: object) -> Any:
        if found or not is_authors(frame.f_globals):
            return None
        if lines and _snapshot(value) != before:
            found.append(lines[-1])
        lines.append(authors_line(frame.f_back if event == "return" else frame) or lines[-1])
        return step

    tracer = sys.gettrace()
    sys.settrace(step)
    try:
        run()
    finally:
        sys.settrace(tracer)
    return next(iter(found), None)
