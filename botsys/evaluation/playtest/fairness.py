"""Is it fair? By seat or team, at each table size."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from botsys.evaluation.playtest.answer import Answer, Finding, Series, some_of
from botsys.evaluation.playtest.claims import (
    SLIGHT,
    Measured,
    measured_gap,
    measured_mean,
    measured_share,
    negated,
    span_of,
)
from botsys.evaluation.playtest.self_play import Endings, SelfPlay
from botsys.evaluation.table import Table
from botsys.evaluation.wording import (
    MEASURES,
    counted,
    figure,
    listed,
    ordinal,
    seats_in_words,
    with_interval,
)


class _Side(NamedTuple):
    name: str
    result: Measured
    edge: Measured
    """How far the side's result is above an even one."""
    is_uneven: bool


class _Seats:
    """The results at one table."""

    def __init__(self, table: SelfPlay, endings: Endings, claims: int) -> None:
        self.table, self.endings, self.games = table, endings, len(endings.deals)
        self.players, goal = table.setup.players, table.goal
        self.firsts = [team[0] for team in table.teams]
        shares, scores = endings.shares, endings.scores
        self.wins = [measured_share(float(own.mean()), self.games, claims) for own in shares.T]
        self.scores = [measured_mean(own, span_of("score", scores), claims) for own in scores.T]
        top = shares[:, self.firsts].max(axis=1, keepdims=True)
        self.ties = (np.sum(shares[:, self.firsts] == top, axis=1) > 1) & (top[:, 0] < 1)
        results = endings.results(goal)[:, self.firsts]
        self.even, self.sides = float(results.mean()), []
        for team, own in zip(table.teams, results.T, strict=True):
            result = (self.wins if goal == "win" else self.scores)[team[0]]
            edge = measured_gap(goal, own - results.mean(axis=1), results, claims)
            is_sure = result.side_of(self.even) if goal == "win" else edge.side_of(0)
            is_uneven = bool(is_sure) and abs(edge.mean) >= SLIGHT * span_of(goal, results)
            self.sides.append(_Side(_name(team), result, edge, is_uneven))

    def fields(self) -> dict[str, Any]:
        ties = measured_share(float(self.ties.mean()), self.games, 1)
        return {
            "players": self.players,
            "games": self.games,
            "seat_win_rates": [each.mean for each in self.wins],
            "seat_win_rates_ci95": [each.usual.interval for each in self.wins],
            "seat_mean_scores": [each.mean for each in self.scores],
            "seat_mean_scores_ci95": [each.usual.interval for each in self.scores],
            **ties.fields("tie_rate"),
            "stalled": int(self.endings.stalled.sum()),
            "opening": self.table.opening,
        }

    def unevenness(self) -> str:
        """A clause on the best and the worst of the clearly uneven sides, or "" if none is."""
        uneven = sorted((s for s in self.sides if s.is_uneven), key=lambda s: -s.edge.mean)
        ends = [*uneven[:1], *uneven[1:][-1:] * (len(self.sides) > 2)]
        if self.table.goal == "win":
            wins = [f"the {s.name} wins {with_interval('win', s.result.strict)}" for s in ends]
            return f"{listed(wins)}, where {figure('win', self.even)} is even" if wins else ""
        edges = [
            f"the {side.name} scores {with_interval('score', edge)} {way} the table's mean"
            for side in ends
            for edge, way in ((side.edge.strict, "above"), (negated(side.edge.strict), "below"))
            if edge.mean > 0
        ]
        return listed(edges) if edges else ""


def fairness(played: Sequence[tuple[SelfPlay, Endings]]) -> Answer:
    """Compare the seats at each table size. `played` starts with the usual table."""
    claims = sum(len(table.teams) for table, _ in played)
    usual, *others = tables = [_Seats(table, endings, claims) for table, endings in played]
    goal, (deals, *_) = usual.table.goal, usual.endings
    by_size = sorted(tables, key=lambda each: each.players)
    answer = Answer(usual.fields() | {"tables": [each.fields() for each in by_size]})
    answer.findings = _findings(usual, others)
    rows = [(side.name, with_interval(goal, side.result.usual)) for side in usual.sides]
    title = f"By seat, over {counted(usual.games, 'game')}"
    answer.details = [Table(title, ("seat", f"{MEASURES[goal]} (95% interval)"), rows)]
    results = usual.endings.results(goal)
    for side, seat in zip(usual.sides, usual.firsts, strict=True):
        # Of two sides' win shares, the first implies the second.
        if goal == "score" or seat == 0 or len(usual.sides) > 2:
            name = f"the {MEASURES[goal]} of the {side.name}"
            answer.series[name] = Series(deals, results[:, seat], goal)
    if len(usual.sides) == 1:
        answer.summary = [f"The bot scores {with_interval(goal, usual.sides[0].result.usual)}."]
    else:
        answer.summary = _summary(usual)
        answer.series["the share of ties"] = Series(deals, usual.ties.astype(float))
        _add_winning_sides(answer, usual)
    if usual.table.is_luckless and len(usual.sides) > 1:
        answer.summary.append(_with_no_opening(usual))
    if others:
        note = "One bot played at every size, and may be weaker where it did not train."
        answer.details += [_by_size(by_size), note]
    return answer


def _name(team: Sequence[int]) -> str:
    return f"team in {seats_in_words(team)}" if len(team) > 1 else f"{ordinal(team[0] + 1)} seat"


def _findings(usual: _Seats, others: Sequence[_Seats]) -> list[Finding]:
    texts = []
    if text := usual.unevenness():
        texts.append(f"After random openings, {text}." if usual.table.opening else f"T{text[1:]}.")
    if uneven := [each for each in others if each.unevenness()]:
        first, sizes = uneven[0], [str(each.players) for each in uneven[1:]]
        more = f" Seats are also uneven at other sizes: {some_of(sizes)}." if sizes else ""
        texts.append(f"With {first.players} players, {first.unevenness()}.{more}")
    return [Finding("seat", text) for text in texts]


def _summary(seats: _Seats) -> list[str]:
    ties = f"{seats.ties.mean():.1%} of games are tied."
    if any(side.is_uneven for side in seats.sides):
        return [ties] if seats.ties.any() else []
    if seats.table.goal == "win":
        ends = (end - seats.even for side in seats.sides for end in side.result.strict)
        size = f"{100 * max(map(abs, ends)):.1f} points"
    else:
        size = figure("score", max(abs(end) for side in seats.sides for end in side.edge.strict))
    even = f"No seat is further than {size} from an even {MEASURES[seats.table.goal]}."
    return [f"{even} {ties}" if seats.ties.any() else even]


def _with_no_opening(seats: _Seats) -> str:
    """Say who wins the game with no random opening, since openings would hide a forced win.

    One game is too little for a finding, so this goes in the summary.
    """
    (shares,) = replace(seats.table, opening=0).play(np.arange(1)).shares[:, seats.firsts]
    winners = [f"the {side.name}" for side in compress(seats.sides, shares == shares.max())]
    ending = f"won by {winners[0]}" if len(winners) == 1 else "a tie"
    return f"The bot's one game against itself from the very start is {ending}."


def _add_winning_sides(answer: Answer, seats: _Seats) -> None:
    """Add how often a side of each size wins, for games that deal their sides in secret.

    Such sides can be told apart only by how many players win together.
    """
    winners = Counter(np.sum(seats.endings.shares[:, seats.firsts] == 1, axis=1).tolist())
    if max(winners) < 2:
        return
    sizes = sorted(winners.keys() - {0})
    shares = {size: measured_share(winners[size] / seats.games, seats.games, 1) for size in sizes}
    answer.fields["winning_sides"] = [
        {"size": size, **share.fields("rate")} for size, share in shares.items()
    ]
    rows = [(f"a side of {n}", with_interval("win", share.usual)) for n, share in shares.items()]
    answer.details.append(Table("By side", ("won by", "games (95% interval)"), rows))
    answer.summary.append(f"Games go to {listed([f'{side} in {share}' for side, share in rows])}.")


def _by_size(tables: Sequence[_Seats]) -> Table:
    goal, rows = tables[0].table.goal, []
    most = max(len(each.sides) for each in tables)
    for each in tables:
        results = [side.result.usual for side in each.sides]
        reach = max(result.high - result.low for result in results) / 2
        cells = [figure(goal, result.mean, result) for result in results]
        rows.append(
            (
                counted(each.players, "player"),
                "uneven" if each.unevenness() else "·",
                *(f"{each.games:,}", f"{each.ties.mean():.1%}", f"±{figure(goal, reach)}"),
                *cells,
                *[""] * (most - len(cells)),
            )
        )
    names = [side.name for side in max(tables, key=lambda each: len(each.sides)).sides]
    headers = "table", "verdict", "games", "tied", "95% interval", *names
    return Table(f"{MEASURES[goal].capitalize()} at each table size", headers, rows)
