"""What an option is worth, by experiment: the same game again, with one side's choice overruled.

That winners take a card does not show that the card wins, since it may be that only the rich can
buy it. An `Order` bans or forces one option. A game that it would not change is not played again.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from botsys.decisions.picks import Picks
from botsys.engine.bot import Bot, uniform
from botsys.engine.luck import draw, fold
from botsys.engine.play import Answers, Transition, play
from botsys.evaluation.playtest.offers import Option, Tally, decision_of, offers_in
from botsys.evaluation.playtest.self_play import SelfPlay
from botsys.support.arrays import Bools, Floats, Ints, States

_SECOND_DRAW = 2**41
"""The key folded into a move's luck to redraw a choice. No seat, die or bot uses this key."""


class Order(NamedTuple):
    """A ban on an option, or an order to take it, which binds the tested side."""

    option: Option
    take: Literal["never", "at its first offer", "at every offer"]


class Experiments(NamedTuple):
    deals: Ints
    results: Floats
    """The tested side's result in each deal, when it chooses freely."""
    takes: Bools
    """(deals, orders): whether the tested side, choosing freely, ever took the order's option."""
    losses: Floats
    """(deals, orders): how much worse the tested side did under the order."""


def experiment(table: SelfPlay, orders: Sequence[Order], deals: Ints) -> Experiments:
    tally = Tally(table.game, table.bot, table.tested_seats(deals))
    results = _results(table, deals, play(table.start(deals), tally.watch))
    takes = np.array([[order.option in own for order in orders] for own in tally.takes])
    offers = np.array([[order.option in own for order in orders] for own in tally.offers])
    games, columns = np.nonzero(np.where([each.take == "never" for each in orders], takes, offers))
    losses, size = np.zeros(takes.shape), table.game.batch_size
    for first in range(0, len(games), size):
        own, given = games[first : first + size], columns[first : first + size]
        referee = _Referee(table, deals[own], [orders[column] for column in given.tolist()])
        final = play(table.start(deals[own]), referee.watch, follow=referee.overrule)
        losses[own, given] = results[own] - _results(table, deals[own], final)
    return Experiments(deals, results, takes, losses)


def _results(table: SelfPlay, deals: Ints, final: States) -> Floats:
    seats = table.tested_seats(deals).argmax(axis=1)
    results: Floats = table.endings(deals, final).results(table.goal)[np.arange(len(deals)), seats]
    return results


class _Referee:
    """Enforces each game's order on its tested side, so that one batch can test many orders.

    The bot's own choice stands wherever it is allowed, and the game changes no sooner than it must.
    """

    def __init__(self, table: SelfPlay, deals: Ints, orders: Sequence[Order]) -> None:
        self._table, self._orders, self._is_bound = table, orders, table.tested_seats(deals)
        self._decisions = np.array([order.option.decision for order in orders])
        self._changes = list[tuple[Ints, Ints, Ints]]()

    def watch(self, answers: Answers) -> None:
        games = answers.games[answers.rows]
        is_about = self._decisions[games] == decision_of(answers.picks.topic)
        if not len(own := np.flatnonzero(self._is_bound[games, answers.seats] & is_about)):
            return
        picks = answers.picks.take(own)
        allowed = self._allowed(picks, games[own].tolist())
        if len(barred := np.flatnonzero(~allowed[np.arange(len(own)), answers.choices[own]])):
            choices = _chosen_again(self._table.bot, picks.take(barred), allowed[barred])
            self._changes.append((answers.rows[own[barred]], answers.seats[own[barred]], choices))

    def overrule(self, move: Transition) -> None:
        while self._changes:
            rows, seats, choices = self._changes.pop()
            move.choices[rows, seats] = choices

    def _allowed(self, picks: Picks, games: Sequence[int]) -> Bools:
        allowed = np.broadcast_to(picks.legal, (len(picks), picks.legal.shape[1])).copy()
        offers = offers_in(self._table.game, self._table.bot, picks)
        for pick, (game, offer) in enumerate(zip(games, offers, strict=True)):
            option, take = self._orders[game]
            if not (places := offer.places.get(option)):
                continue
            if take != "never":
                allowed[pick] = False
            allowed[pick, places] = take != "never"
            if take == "at its first offer":
                self._is_bound[game] = False
        return allowed


def _chosen_again(bot: Bot, picks: Picks, allowed: Bools) -> Ints:
    assert picks.origin
    _, rows, seats, luck = picks.origin
    narrowed = replace(picks, legal=allowed)
    weights = bot.probabilities(narrowed) * allowed
    weights = np.where(weights.any(axis=1, keepdims=True), weights, uniform(narrowed))
    fresh = fold(luck, np.full(len(luck), _SECOND_DRAW))
    return draw(weights / weights.sum(axis=1, keepdims=True), fresh, rows, seats)
