"""Best-first minimax (Korf and Chickering, 1996), for one or two seats and no luck.

It follows the line that looks best, with a bonus for moves that it has rarely tried, values the
children of that line's last position, and backs the best of them up. What is proven stays exact.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from math import inf, log, sqrt
from typing import Any

import numpy as np

from botsys.engine.lookahead import OVER, Lookahead
from botsys.search.critic import Critic, Found

EXPLORATION = 0.2
LINES_AT_ONCE = 8
"""Leaves expanded in one call of the value model, which costs little more than one leaf."""
PROVEN = 2.0
"""The value of a proven win. It outranks every estimate, since those lie between -1 and 1."""
DELAY = 0.999
"""The discount for each move in a game for a win, so that a quick win outranks a slow one."""


@dataclass(slots=True)
class _Node:
    """An expanded position. Each list has an entry for each option; values are the mover's."""

    seat: int
    options: list[int]
    positions: list[Any]
    values: list[float]
    is_closed: list[bool]
    """Whether selection skips the option: its value is exact, or it is about to be expanded."""
    visits: list[int]
    children: list["_Node | None"]
    total: int = 1


Line = list[tuple[_Node, int]]


def minimax(
    look: Lookahead[Any],
    critic: Critic,
    position: Any,
    key: int,
    budget: int,
    is_late: Callable[[], bool],
) -> Found:
    """The best option, after valuing about `budget` positions."""
    for_a_win = critic.valuation.goal == "win"
    reach = EXPLORATION * critic.valuation.scale

    def expand(positions: list[Any]) -> Iterator[_Node]:
        afterstates = look.afterstates(positions, [key] * len(positions))
        values, ended = critic.rate(look, afterstates).values, afterstates.movers == OVER
        if for_a_win:
            values[ended] = PROVEN * np.sign(values[ended])
        lists = afterstates.options.tolist(), afterstates.positions, values.tolist(), ended.tolist()
        bounds = np.searchsorted(afterstates.parents, np.arange(len(positions) + 1)).tolist()
        for parent, (first, last) in zip(positions, pairwise(bounds), strict=True):
            own: list[Any] = [each[first:last] for each in lists]
            own += [1] * (last - first), [None] * (last - first)
            yield _Node(look.mover(parent), *own)

    def is_solved(node: _Node) -> bool:
        return all(node.is_closed) or (for_a_win and max(node.values) > 1)

    (root,) = expand([position])
    budget -= len(root.options)
    while budget > 0 and len(root.options) > 1 and not is_solved(root) and not is_late():
        lines = [*filter(None, (_best_line(root, reach) for _ in range(LINES_AT_ONCE)))]
        leaves = [line[-1] for line in lines]
        for node, place in leaves:
            node.is_closed[place] = False
        for line, child in zip(lines, expand([n.positions[p] for n, p in leaves]), strict=True):
            budget -= len(child.options)
            for node, place in reversed(line):
                best = max(child.values) * (DELAY if for_a_win else 1)
                node.values[place] = best if child.seat == node.seat else -best
                node.children[place], node.is_closed[place] = child, is_solved(child)
                child = node
    value, _, option = max(zip(root.values, root.visits, root.options, strict=True))
    return Found(option, for_a_win and value > 1)


def _best_line(root: _Node, reach: float) -> Line:
    """The path to the next option to expand. Empty if it meets a node with every option closed."""
    line: Line = []
    node: _Node | None = root
    while node:
        bonus, best, top = reach * sqrt(log(node.total)), -1, -inf
        for place, value in enumerate(node.values):
            value += bonus / sqrt(node.visits[place])
            if value > top and not node.is_closed[place]:
                best, top = place, value
        if best < 0:
            return []
        line.append((node, best))
        node.visits[best] += 1
        node.total += 1
        node = node.children[best]
    line[-1][0].is_closed[best] = True
    return line
