"""Seats that win together. A seat with no partner is a team of one."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

import numpy as np

from botsys.support.arrays import Bools, Floats, Ints
from botsys.support.errors import BotsysError


@dataclass(frozen=True)
class Teams:
    """Which seats are partners. Methods on scores take and return (games, seats) arrays."""

    members: tuple[tuple[int, ...], ...] = ()
    """The seats of each team. At a smaller table, seats that do not exist are ignored."""

    def __post_init__(self) -> None:
        seats = [*chain.from_iterable(self.members)]
        if len({*seats}) < len(seats) or min(seats, default=0) < 0:
            raise BotsysError(f"`teams` must name each seat once, from 0; it is {self.members}")

    def at(self, players: int) -> list[list[int]]:
        """The seats of each team at a table, in the order of their first seats."""
        named = [sorted(seat for seat in team if seat < players) for team in self.members]
        alone = {*range(players)}.difference(*named)
        return sorted([*filter(None, named), *([seat] for seat in alone)])

    def pooled(self, scores: Floats) -> Floats:
        """The scores, with each seat's replaced by its team's mean."""
        if not self.members:
            return scores
        means = [scores[:, team].mean(axis=1) for team in self.at(scores.shape[1])]
        return np.column_stack(means)[:, self.of_seats(scores.shape[1])]

    def shares(self, amounts: Floats) -> Floats:
        """Each seat's amount over the sum for all teams, in which a team counts once."""
        shares: Floats = amounts / self._totals(amounts)
        return shares

    def win_shares(self, scores: Floats) -> Floats:
        """1 for the top score, split in a tie."""
        scores = self.pooled(scores)
        return self.shares((scores == scores.max(axis=1, keepdims=True)).astype(np.float64))

    def side_shares(self, winners: Bools) -> Floats:
        """1 for each team with a seat among the winners. If that is all or none, it is a draw."""
        won = (self.pooled(winners.astype(np.float64)) > 0).astype(np.float64)
        is_draw = np.ptp(won, axis=1, keepdims=True) == 0
        return np.where(is_draw, self.shares(np.ones_like(won)), won)

    def margins(self, scores: Floats) -> Floats:
        """Each team's score less the mean of the others'."""
        scores, rivals = self.pooled(scores), len(self.firsts(scores.shape[1])) - 1
        ahead: Floats = (scores * (rivals + 1) - self._totals(scores)) / max(rivals, 1)
        return ahead

    def of_seats(self, players: int) -> Ints:
        """Each seat's team."""
        return _indexes(self, players)[0]

    def firsts(self, players: int) -> Ints:
        """Each team's first seat."""
        return _indexes(self, players)[1]

    def _totals(self, pooled: Floats) -> Floats:
        once_each = pooled[:, self.firsts(pooled.shape[1])] if self.members else pooled
        totals: Floats = once_each.sum(axis=1, keepdims=True)
        return totals


@lru_cache(maxsize=256)
def _indexes(teams: Teams, players: int) -> tuple[Ints, Ints]:
    of_seats, tables = np.empty(players, np.int64), teams.at(players)
    for team, seats in enumerate(tables):
        of_seats[seats] = team
    return of_seats, np.array([seats[0] for seats in tables])


def teams_in(declared: object) -> Teams:
    """A game's `teams`, checked."""
    if isinstance(declared, tuple | list) and all(
        isinstance(team, tuple | list | set | range) and all(type(seat) is int for seat in team)
        for team in declared
    ):
        return Teams(tuple(map(tuple, declared)))
    raise BotsysError(
        f"`teams` must list each team's seats, as in ((0, 2), (1, 3)), not {declared!r}; "
        "if the game has its own use for that name, rename it"
    )


def partners_in(scores: Floats) -> tuple[tuple[int, ...], ...]:
    """Infer teams from final scores: equal-sized groups of seats that always score the same."""
    groups = np.unique(scores.T, axis=0, return_inverse=True)[1].ravel()
    teams = sorted(tuple(np.flatnonzero(groups == group).tolist()) for group in {*groups})
    return tuple(teams) if 1 < len(teams) < len(groups) and len({*map(len, teams)}) == 1 else ()
