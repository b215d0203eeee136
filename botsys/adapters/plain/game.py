"""`PlainGame`, which an author subclasses.

`authored.py` has the methods that the author writes, `encoded.py` turns their views into features,
and `lockstep.py` plays them in batches. This file adds look-ahead, tables and requests.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from botsys.adapters.plain.authored import State, may_look_ahead
from botsys.adapters.plain.lockstep import LockstepRules, told
from botsys.adapters.plain.lookahead import PlainLookahead
from botsys.adapters.plain.presenter import PlainPresenter
from botsys.adapters.plain.request import own_state
from botsys.encoder.text import view_in_words
from botsys.engine.game import Game
from botsys.engine.request import OwnState
from botsys.engine.telling import with_names
from botsys.support.arrays import Ints, Keys, States
from botsys.support.errors import BotsysError

_RESERVED = {*Game.__abstractmethods__, "copy", "features", "setup", "topics"}


class PlainGame(LockstepRules[State]):
    """Define `deal`, `decision`, `apply`, `score` and, if anything is hidden, `observe`."""

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        is_adapter = cls.__module__.startswith("botsys.")
        for name in sorted(() if is_adapter else _RESERVED & set(vars(cls))):
            raise BotsysError(f"PlainGame uses the name `{name}` itself; call yours something else")

    def describe(self, states: States, seat: int, names: Sequence[str]) -> str:
        decision, shown = states[0].decision, self.show(states[0].state, seat)
        text = shown if isinstance(shown, str) else view_in_words(shown)
        return with_names(f"{text}\n{decision.text or decision.name}", names)

    def narrate(
        self, states: States, choices: Ints, luck: Keys, names: Sequence[str]
    ) -> Iterable[str]:
        return ()  # Any choice may be a secret, such as a sealed bid.

    def narrate_secrets(
        self, states: States, choices: Ints, luck: Keys, names: Sequence[str]
    ) -> Iterable[str]:
        """The forced moves that follow a step are told too, if it can be tried in a copy."""
        story, position = list[tuple[int, str]](), states[0]
        if self.can_be_copied:
            (tried,) = copies = self.copy(states, np.zeros(1, np.int64))
            tried.story = story
            self.step(copies, choices, luck)
        else:
            chosen = (*position.chosen, choices.item(0, position.seat))
            chosen, menu = position.decision.next_pick(chosen)
            story += [] if menu else [told(position, chosen)]
        return [f"  {names[seat]} {text}" for seat, text in story]

    @property
    def own_state(self) -> OwnState:  # type: ignore[override]
        return own_state(self)

    @property
    def presenter(self) -> PlainPresenter:
        return PlainPresenter(self)

    @property
    def look_ahead(self) -> PlainLookahead | None:
        return PlainLookahead(self) if may_look_ahead(self) else None
