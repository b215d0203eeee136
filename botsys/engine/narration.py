"""The optional part of a game that puts it into words, and shows it at a table."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from botsys.decisions.picks import Picks
from botsys.engine.rules import NOT_ASKED, Rules
from botsys.engine.telling import documented_rules
from botsys.support.arrays import Ints, Keys, States


class Narration(Rules):
    board_folder: Path | None = None
    """A folder with `board.js`, which draws the game in the page. All of it is served."""

    @cached_property
    def rules_text(self) -> str:
        """For the page's rules card. Blank lines part paragraphs, and "- " begins a list's item."""
        return documented_rules(type(self))

    def describe(self, states: States, seat: int, names: Sequence[str]) -> str:
        """What an asked seat of the batch's only game may know, for a person to read."""
        seen = zip(self.features, self.picks_of(states, seat).state[0], strict=True)
        return ", ".join(f"{feature}: {value:g}" for feature, value in seen)

    def narrate(
        self, states: States, choices: Ints, luck: Keys, names: Sequence[str]
    ) -> Iterable[str]:
        """What all may know of the step that the batch's only game is about to take, in lines.

        By default, every choice. A game with secret ones must leave those out.
        """
        for seat in np.flatnonzero(self.asked(states)[0] != NOT_ASKED).tolist():
            pick = self.picks_of(states, seat)
            yield f"  {names[seat]} ({pick.topic.name}): {pick.options_of(0)[choices[0, seat]]}"

    def narrate_secrets(
        self, states: States, choices: Ints, luck: Keys, names: Sequence[str]
    ) -> Iterable[str]:
        """Like `narrate`, with secret choices included. By default it is `narrate` itself."""
        return self.narrate(states, choices, luck, names)

    def picks_of(self, states: States, seat: int) -> Picks:
        """What an asked seat of the batch's only game sees."""
        topic = int(self.asked(states)[0, seat])
        return self.picks(states, topic, np.array([0]), np.array([seat]))
