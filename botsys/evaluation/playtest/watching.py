"""Watch games move by move: their length, who leads, and what is offered."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from botsys.engine.play import Answers, Transition, play
from botsys.engine.rules import NOT_ASKED
from botsys.evaluation.playtest.offers import Counts, Tally
from botsys.evaluation.playtest.self_play import Endings, SelfPlay
from botsys.evaluation.seating import teams_at
from botsys.support.arrays import Ints, concatenated

QUARTERS = 1, 2, 3
NOBODY = -1


class Watched(NamedTuple):
    endings: Endings
    decisions: Ints
    """For each game, the number of decisions with a real choice, over all seats."""
    forced: Ints
    """For each game, the number of forced moves."""
    leaders: Ints
    """(games, QUARTERS): a seat of the one team that had the top score, or NOBODY."""
    widths: Counter[int]
    """How many decisions had each number of options."""
    counts: Counts

    @classmethod
    def joined(cls, parts: Sequence["Watched"]) -> "Watched":
        endings, decisions, forced, leaders, widths, counts = zip(*parts, strict=True)
        total = Counts()
        for each in counts:
            total.add(each)
        arrays = np.concatenate(decisions), np.concatenate(forced), np.concatenate(leaders)
        return cls(concatenated(endings), *arrays, sum(widths, Counter()), total)


def watch_games(table: SelfPlay, deals: Ints) -> Watched:
    watcher, game = _Watcher(table, len(deals)), table.game
    batch = table.start(deals, follow=watcher.follow)
    watcher.decisions += watcher.asked  # The opening's random moves count as decisions too.
    final = play(batch, watcher.watch, follow=watcher.follow)
    made = game.decisions_made(final)
    forced = np.maximum((watcher.asked if made is None else made) - watcher.decisions, 0)
    lengths = watcher.decisions, forced
    offers = watcher.widths, watcher.tally.counts
    return Watched(table.endings(deals, final), *lengths, watcher.leaders(), *offers)


class _Watcher:
    def __init__(self, table: SelfPlay, games: int) -> None:
        self._game, players = table.game, table.setup.players
        self._teams = teams_at(table.game, table.setup)
        self._firsts = self._teams.firsts(players)
        self.tally = Tally(table.game, table.bot, np.ones((games, players), np.bool_))
        self.asked, self.decisions, self._moves = np.zeros((3, games), np.int64)
        self.widths = Counter[int]()
        self._last_decision = np.full(games, -1)
        self._leads = list[tuple[Ints, Ints, Ints]]()

    def watch(self, answers: Answers) -> None:
        if not (offers := self.tally.watch(answers)):
            return
        states, games = answers.states[answers.rows], answers.games[answers.rows]
        begins = ~self._game.is_mid_decision(states)
        # A decision's first pick may be forced and so unseen: go by the game's count instead.
        if (made := self._game.decisions_made(states)) is not None:
            begins, self._last_decision[games] = made != self._last_decision[games], made
        sizes = np.array([offer.size for offer in offers])
        is_choice = begins & (sizes > 1)
        np.add.at(self.decisions, games, is_choice)
        self.widths.update(sizes[is_choice].tolist())

    def follow(self, move: Transition) -> None:
        game = self._game
        is_live = ~game.over(move.states)
        states, games = move.states[is_live], move.games[is_live]
        seats = np.sum(game.asked(states) != NOT_ASKED, axis=1)
        self.asked[games] += seats * ~game.is_mid_decision(states)
        if len(self._firsts) > 1:
            scores = self._teams.pooled(game.scores(states))[:, self._firsts]
            is_alone = np.sum(scores == scores.max(axis=1, keepdims=True), axis=1) == 1
            leaders = np.where(is_alone, self._firsts[scores.argmax(axis=1)], NOBODY)
            self._leads.append((games, self._moves[games], leaders))
        self._moves[games] += 1

    def leaders(self) -> Ints:
        """(games, QUARTERS): who led after each quarter of that game's number of moves."""
        found = np.full((len(self._moves), len(QUARTERS)), NOBODY)
        marks = self._moves[:, None] * np.array(QUARTERS) // 4
        for games, moves, leaders in self._leads:
            rows, quarters = np.nonzero(marks[games] == moves[:, None])
            found[games[rows], quarters] = leaders[rows]
        return found
