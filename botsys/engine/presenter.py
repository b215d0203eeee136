"""The optional part of a game that shows it at a table: one game, a whole decision at a time."""

from collections.abc import Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np

from botsys.decisions.kinds import Chosen, Decision, MultipleChoice
from botsys.decisions.picks import Origin, Picks
from botsys.engine.bot import Bot, Source
from botsys.engine.luck import draw
from botsys.engine.narration import Narration
from botsys.engine.rules import NOT_ASKED, Setup
from botsys.support.arrays import Ints, Keys, States
from botsys.support.errors import BotsysError

Json = dict[str, Any]
Answers = Mapping[int, Chosen]
"""What each asked seat decided."""


class Happening(NamedTuple):
    """Something that the whole table may know, and the public state after it."""

    type: str
    seats: list[int]
    state: Json
    details: Mapping[str, Any] = MappingProxyType({})


class Reply(NamedTuple):
    """A bot's answer to a whole decision."""

    chosen: Chosen
    chances: list[float]
    """The probabilities from which the decision's first pick was drawn."""
    source: Source


class Company(NamedTuple):
    """The bots that play the game out when a coach or a review evaluates a position."""

    adviser: Bot
    """Plays the seat that is advised."""
    seats: Sequence[Bot | None]
    """The table's own bots, with None for a person."""


class Presenter:
    """The default presenter, for any batched game. Its `states` are always a batch of one game."""

    late_option: str | None = None
    """The option taken for a player who misses a deadline. If None, ~instant decides."""

    def __init__(self, game: Narration) -> None:
        self.game = game

    def start(self, setup: Setup, key: int, loadouts: Sequence[Json]) -> States:
        return self.game.start(setup, as_keys(key), np.array([loadouts], object))

    def is_over(self, states: States) -> bool:
        return bool(self.game.over(states)[0])

    def decisions(self, states: States) -> dict[int, Decision]:
        """What each asked seat must decide. While chance moves, nobody is asked."""
        asked = np.flatnonzero(self.game.asked(states)[0] != NOT_ASKED).tolist()
        return {seat: self.decision(states, seat) for seat in asked}

    def decision(self, states: States, seat: int) -> Decision:
        picks = self.game.picks_of(states, seat)
        options = [picks.options_of(0)[option] for option in _legal(picks)]
        return MultipleChoice(picks.topic.name, options, text=picks.topic.text)

    def ask(self, bot: Bot, states: States, seat: int, key: int) -> Reply:
        picks, row, luck = self.game.picks_of(states, seat), np.zeros(1, np.int64), as_keys(key)
        picks.origin = Origin(states, row, row + seat, luck)
        chances, legal = bot.probabilities(picks), _legal(picks)
        place = legal.index(int(draw(chances, luck, row, row + seat)[0]))
        return Reply((place,), chances[0, legal].tolist(), bot.source_in_play(picks.topic))

    def advance(self, states: States, answers: Answers, key: int) -> None:
        self.game.step(states, self.choices(states, answers), as_keys(key))

    def play(
        self, states: States, answers: Answers, key: int, names: Sequence[str]
    ) -> Iterator[Happening]:
        """`advance`, and tell what happened."""
        story = self.game.narrate(states, self.choices(states, answers), as_keys(key), names)
        lines = [line.strip() for line in story if line.strip()]
        self.advance(states, answers, key)
        for line in lines:
            yield Happening("moved", [], self.state(states), {"text": line})
        if not lines:
            yield Happening("moved", [*answers], self.state(states))

    def state(self, states: States) -> Json:
        """What everyone may see, watchers too."""
        return {}

    def view(self, states: States, seat: int, names: Sequence[str]) -> Json | None:
        """What this seat may see, or None to leave its last view as it is."""
        is_asked = not self.is_over(states) and self.game.asked(states)[0, seat] != NOT_ASKED
        return {"text": self.game.describe(states, seat, names)} if is_asked else None

    def squares(self, states: States, seat: int) -> list[tuple[int, int] | None]:
        """The square that each option of the seat's next pick would fill, on the first board."""
        return []

    def audition(self, bot: Bot, states: States, seat: int) -> None:
        """Try the bot on a new game, so that any refusal or slow set-up comes before play."""

    def coach(self, company: Company, states: States, seat: int, key: int) -> Json:
        """What an asked seat should do, and why. The same key gives the same advice."""
        raise BotsysError(f"{self.game.name} has no coach; ask for a hint")

    def review(self, setup: Setup, events: Sequence[Happening], company: Company) -> Json:
        """What the decisions of a finished game cost."""
        raise BotsysError(f"{self.game.name} has no review")

    def choices(self, states: States, answers: Answers) -> Ints:
        """The answers as `Rules.step` takes them."""
        choices = np.zeros_like(self.game.asked(states))
        for seat, (place,) in answers.items():
            choices[0, seat] = _legal(self.game.picks_of(states, seat))[place]
        return choices


def as_keys(key: int) -> Keys:
    return np.array([key], np.uint64)


def _legal(picks: Picks) -> list[int]:
    legal: list[int] = np.flatnonzero(picks.legal[0]).tolist()
    return legal
