"""Which options a bot was offered, and which it took."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from botsys.decisions.kinds import Chosen
from botsys.decisions.picks import Picks, Topic
from botsys.decisions.subsets import WholeSubset
from botsys.engine.bot import Bot
from botsys.engine.game import Game
from botsys.engine.play import Answers
from botsys.support.arrays import Bools

_REPEAT = re.compile(r" #\d+$")


class Option(NamedTuple):
    decision: str
    name: str

    def __str__(self) -> str:
        return f"{self.decision}: {self.name}" if self.decision else self.name


def decision_of(topic: Topic) -> str:
    """The topic's name, or "" if it has none because one trainer takes its whole kind."""
    return "" if topic.name == topic.kind else topic.name


class Offer(NamedTuple):
    """What one pick offers."""

    size: int
    """The number of legal options."""
    places: dict[Option, list[int]]
    """For each option or card, the indexes of the choices that take it, unless all of them do."""


def offers_in(game: Game, bot: Bot, picks: Picks) -> list[Offer]:
    """An `Offer` for each pick. "Gold #2" counts as "Gold", and a subset as each card in it."""
    assert picks.origin
    if len(picks.options) == len(picks.legal) == 1 < len(picks):
        return [_plain_offer(picks, 0)] * len(picks)
    wholes: Sequence[tuple[WholeSubset, Chosen]] = ()
    if bot.takes_whole_answers(picks.topic):
        wholes = game.offer_whole_answers(picks.origin.states, picks.origin.rows)
    return [
        _whole_offer(decision_of(picks.topic), wholes[pick][0])
        if wholes and wholes[pick][0].answers
        else _plain_offer(picks, pick)
        for pick in range(len(picks))
    ]


def _plain_offer(picks: Picks, pick: int) -> Offer:
    names, kind = picks.options_of(pick), picks.topic.kind
    legal = picks.legal[pick % len(picks.legal)].nonzero()[0].tolist()
    places = dict[str, list[int]]()
    for place in legal:
        name = names[place]
        if kind in ("candidate", "subset", "assignment") and _REPEAT.sub("", name) in places:
            name = _REPEAT.sub("", name)
        if (kind, name) != ("subset", "done"):  # "done" only ends the subset, and is no card.
            places.setdefault(name, []).append(place)
    return _avoidable(decision_of(picks.topic), len(legal), places)


def _whole_offer(decision: str, whole: WholeSubset) -> Offer:
    labels = [str(candidate.label) for candidate in whole.subset.candidates]
    places = dict[str, list[int]]()
    for place, answer in enumerate(whole.answers):
        for label in dict.fromkeys(labels[index] for index in answer):
            places.setdefault(label, []).append(place)
    return _avoidable(decision, len(whole.answers), places)


def _avoidable(decision: str, size: int, places: dict[str, list[int]]) -> Offer:
    own = {Option(decision, name): each for name, each in places.items() if len(each) < size}
    return Offer(size, own)


@dataclass
class Counts:
    offered: Counter[Option] = field(default_factory=Counter)
    taken: Counter[Option] = field(default_factory=Counter)
    by_chance: Counter[Option] = field(default_factory=Counter)
    """How often random play would have taken each option, in thousandths of a take."""
    games: Counter[Option] = field(default_factory=Counter)
    """The number of games in which each option was offered."""

    def add(self, other: "Counts") -> None:
        for name, counter in vars(self).items():
            counter.update(getattr(other, name))

    def take_rate(self, option: Option) -> float:
        return self.taken[option] / self.offered[option]

    def chance_rate(self, option: Option) -> float:
        return self.by_chance[option] / 1000 / self.offered[option]


class Tally:
    """Counts offers and takes in a batch, for the seats that `is_watched` (games, seats) marks."""

    def __init__(self, game: Game, bot: Bot, is_watched: Bools) -> None:
        self._game, self._bot, self._is_watched = game, bot, is_watched
        self._untaken = dict[tuple[int, int], set[Option]]()
        self.counts = Counts()
        self.offers: list[set[Option]] = [set() for _ in is_watched]
        self.takes: list[set[Option]] = [set() for _ in is_watched]
        """`offers` and `takes` have a set of options for each game."""

    def watch(self, answers: Answers) -> list[Offer]:
        """Count the watched seats' picks, and return the `Offer` of each."""
        games = answers.games[answers.rows]
        own = np.flatnonzero(self._is_watched[games, answers.seats])
        if answers.picks.topic.dominant or not len(own):
            return []
        picks, counts = answers.picks.take(own), self.counts
        # A subset offers its cards once, however many picks it takes.
        goes_on = self._game.is_mid_decision(answers.states[answers.rows[own]])
        goes_on &= picks.topic.kind == "subset"
        offers = offers_in(self._game, self._bot, picks)
        columns = games[own], answers.seats[own], answers.choices[own], goes_on
        for (size, places), game, seat, choice, is_later in zip(
            offers, *(column.tolist() for column in columns), strict=True
        ):
            if not is_later:
                self._untaken[game, seat] = {*places}
                for option, each in places.items():
                    counts.offered[option] += 1
                    counts.by_chance[option] += round(1000 * len(each) / size)
                    counts.games[option] += option not in self.offers[game]
                self.offers[game].update(places)
            for option, each in places.items():
                if choice in each and option in (untaken := self._untaken.get((game, seat), set())):
                    untaken.remove(option)
                    counts.taken[option] += 1
                    self.takes[game].add(option)
        return offers
