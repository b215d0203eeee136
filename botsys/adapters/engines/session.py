"""States that live in an engine, and the queue of calls that changes them.

A call that changes a state is only queued. The whole queue is sent when an answer is first needed,
so code that moves many games before it looks at any makes one round trip for them all.
"""

import gc
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from typing import Any

from botsys.adapters.engines.process import EngineProcess, Launch
from botsys.support.authors import AuthorError, EngineError
from botsys.support.errors import BotsysError

PROTOCOL = 1
MOST_CALLS = 512
"""In one line, so that the time that a line may take does not depend on the size of a batch."""
TICK, IDLE_SECONDS = 0.25, 30
"""How often a session is looked at, and how long one that holds no state is kept."""

Answer = dict[str, Any]
Call = tuple[Any, ...]
History = tuple["History", Call] | None


class Session:
    """One process of an engine. Threads share it."""

    def __init__(self, launch: Launch) -> None:
        self.launch, self.is_closed = launch, False
        self.queue = list[tuple[Call, "Handle | None"]]()
        """Each call, and the handle that its answer is for."""
        self.free_slots, self._new_slots, self._slots = list[int](), count(), 0
        self.process, self._lock = EngineProcess(launch), threading.RLock()
        self._lines, self._is_waiting = 0, False
        threading.Thread(target=self._watch, daemon=True).start()
        try:
            (self.description,) = self.ask([("hello", PROTOCOL)])
        except BotsysError:
            self.close()
            raise

    def close(self) -> None:
        with self._lock:
            self.is_closed = True
            self.process.close()

    def take_slot(self) -> int:
        try:
            return self.free_slots.pop()
        except IndexError:
            self._slots = (slot := next(self._new_slots)) + 1
            return slot

    def ask(self, calls: Sequence[Call]) -> list[Answer]:
        """Send the queue, and then these calls, which change nothing.

        It gives their answers, or none if the engine failed while this thread waited for its turn.
        """
        with self._lock:
            if self.is_closed:
                return []
            try:
                answers = self._flush(calls)
            except BaseException:  # Even after Ctrl-C, later answers would be out of step.
                self.close()
                raise
            finally:
                self._is_waiting = False
        for answer in answers:
            if "error" in answer:
                raise self.refusal(answer)
        return answers

    def refusal(self, answer: Answer) -> AuthorError:
        """For a call that the engine has answered with an error, and survived."""
        message = str(answer["error"])
        return AuthorError(message if self.launch.script else f"{self.launch.file}: {message}")

    def _flush(self, last: Sequence[Call]) -> list[Answer]:
        queued = self.queue[:]
        del self.queue[: len(queued)]
        calls, answers = [*(call for call, _ in queued), *last], list[Answer]()
        for first in range(0, len(calls), MOST_CALLS):
            self._lines += 1
            self._is_waiting = True
            answers += self.process.exchange(calls[first : first + MOST_CALLS])
        for (call, handle), answer in zip(queued, answers, strict=False):
            if handle:
                handle.answer = answer
            elif "error" in answer:  # A slot that no copy reached holds another game.
                raise self.process.fault(f"failed in `{call[0]}`: {answer['error']}")
        return answers[len(queued) :]

    def _watch(self) -> None:
        """It counts ticks, since a clock would also count the time that a laptop sleeps."""
        lines, quiet = 0, 0.0
        while not self.is_closed:
            time.sleep(TICK)
            lines, quiet = self._lines, quiet + TICK if lines == self._lines else 0
            if self._is_waiting and lines == self._lines and quiet >= self.launch.timeout:
                self.process.end_hang()
            elif quiet >= IDLE_SECONDS and self._lock.acquire(blocking=False):
                if lines == self._lines and len(self.free_slots) == self._slots:
                    self.close()
                self._lock.release()


_sessions: dict[str, Session] = {}
_starting = threading.Lock()


def session_of(launch: Launch) -> Session:
    """This process's own, which is started if need be."""
    with _starting:
        for token in [token for token, each in _sessions.items() if each.is_closed]:
            del _sessions[token]
        if launch.token not in _sessions:
            _sessions[launch.token] = Session(launch)
        return _sessions[launch.token]


class Handle:
    """A state in one of an engine's slots. If the engine fails, it is replayed into the next."""

    __slots__ = "answer", "history", "session", "slot"

    def __init__(self, session: Session) -> None:
        self.session, self.slot = session, session.take_slot()
        self.history: History = None
        self.answer: Answer | None = None
        """To the last call that changed the state, once it has come."""

    def __del__(self) -> None:
        self.session.free_slots.append(self.slot)

    def __reduce__(self) -> Any:
        raise TypeError("a state stays in the process of its engine")

    def change(self, name: str, *arguments: Any) -> None:
        if self.history:
            self.position()
        call = name, self.slot, *arguments
        self.answer, self.history = None, (self.history, call)
        self.session.queue.append((call, self))

    def copy(self) -> "Handle":
        answer = self.position()
        copy = Handle(self.session)
        copy.answer, copy.history = answer, self.history
        self.session.queue.append((("copy", copy.slot, self.slot), None))
        return copy

    def position(self) -> Answer:
        """What the engine says of the state: who must decide what, and the scores."""
        while self.answer is None or self.session.is_closed:
            if self.session.is_closed:
                self._replay()
            self.session.ask(())
        if "error" in self.answer:
            raise self.session.refusal(self.answer)
        return self.answer

    def _replay(self) -> None:
        calls, history = [], self.history
        while history:
            history, call = history
            calls.append(call)
        session = session_of(self.session.launch)
        slot = session.take_slot()
        session.queue += [((name, slot, *rest), self) for name, _, *rest in reversed(calls)]
        self.session, self.slot, self.answer = session, slot, None


@contextmanager
def without_collections() -> Iterator[None]:
    """Answers are many small containers. Searching them for cycles takes a third of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def ask_each(name: str, key: str, rows: Sequence[Sequence[Any]]) -> list[Any]:
    """Make a call that changes nothing for each row: a handle, and the call's other arguments."""
    answers = list[Answer]()
    while len(answers) < len(rows):
        session: Session = rows[0][0].session
        for row in rows:
            row[0].position()
        # If the engine has failed since, so that some slots are the next one's, this asks nothing.
        answers = session.ask([(name, handle.slot, *rest) for handle, *rest in rows])
    try:
        return [answer[key] for answer in answers]
    except KeyError:
        raise EngineError(
            f'{session.launch.file}: the engine\'s answer to `{name}` must have "{key}"'
        ) from None
