"""Monte Carlo tree search with random rollouts, which needs no model.

It is UCT (Kocsis and Szepesvári, 2006) over a tree of moves. Each simulation deals the hidden cards
again and throws its own dice (Cowling et al., 2012). Where there are no secrets and no luck, it
proves results exactly, as MCTS-Solver does (Winands et al., 2008).
"""

import random
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from math import inf, log, sqrt
from typing import Any

import numpy as np

from botsys.engine.lookahead import OVER, Lookahead
from botsys.engine.rules import Rules, teams_of
from botsys.search.critic import Found

EXPLORATION = 0.7
"""UCT's exploration constant, as a share of the range of rewards."""


@dataclass(slots=True, eq=False)
class _Node:
    """A move in the tree. `total` sums the rewards of the seat that made it."""

    visits: int = 0
    total: float = 0
    offers: int = 0
    """The availability count: how often the move was legal when its parent was visited."""
    proven: Sequence[float] | None = None
    """Every seat's reward, if best play from here is known."""
    children: dict[tuple[int, Hashable], "_Node"] = field(default_factory=dict)


def mcts(
    game: Rules,
    look: Lookahead[Any],
    position: Any,
    key: int,
    simulations: int,
    is_late: Callable[[], bool],
) -> Found:
    """The best option, after this many simulations."""
    rng, root, own_seat = random.Random(key), _Node(), look.mover(position)
    for_a_win, teams = game.plays_for == "win", teams_of(game)
    lowest, highest = (0.0, 1.0) if for_a_win else (inf, -inf)

    def final_rewards(world: Any) -> Sequence[float]:
        if for_a_win and not look.top_score_wins:
            return [*game.win_shares(look.batch([world]))[0].tolist()]
        scores = [*look.scores(world)]
        if teams.members:
            pool = teams.win_shares if for_a_win else teams.pooled
            return [*pool(np.array([scores], float))[0].tolist()]
        if not for_a_win:
            return scores
        top = max(scores)
        return [(score == top) / scores.count(top) for score in scores]

    for _ in range(simulations):
        world, node, is_certain = look.determinize(position, own_seat, rng), root, look.is_open
        path: list[tuple[_Node, int, _Node, int]] = []
        while (seat := look.mover(world)) != OVER and node.proven is None:
            if path and not node.visits:
                look.rollout(world, rng)
                is_certain = False
                break
            names, parent = look.names(world), node
            place, node = _select(parent, seat, names, max(highest - lowest, 0), rng)
            path.append((parent, seat, node, len(names)))
            is_certain &= not look.advance(world, look.options(world)[place], rng.getrandbits(60))
        rewards = node.proven or final_rewards(world)
        lowest, highest = min(lowest, *rewards), max(highest, *rewards)
        if is_certain:
            node.proven = rewards
        for parent, seat, node, count in reversed(path):
            node.visits += 1
            node.total += rewards[seat]
            if node.proven:
                parent.proven = _proof(parent, seat, count, for_a_win)
        if root.proven or is_late():
            break

    def rank(name: Hashable) -> tuple[float, int, float]:
        node = root.children.get((own_seat, name), _Node())
        if node.proven and (root.proven or (for_a_win and not node.proven[own_seat])):
            return node.proven[own_seat] - (not root.proven), node.visits, 0
        return -inf if root.proven else 0, node.visits, node.total

    ranks = [*map(rank, look.names(position))]
    is_sure_win = for_a_win and root.proven is not None and root.proven[own_seat] == 1
    return Found(look.options(position)[ranks.index(max(ranks))], is_sure_win)


def _select(
    parent: _Node, seat: int, names: Sequence[Hashable], spread: float, rng: random.Random
) -> tuple[int, _Node]:
    """An untried option if there is one, or else the one with the highest upper bound."""
    children = [parent.children.get((seat, name)) for name in names]
    if None in children:
        place = rng.choice([place for place, child in enumerate(children) if child is None])
        return place, parent.children.setdefault((seat, names[place]), _Node(offers=len(names)))
    best, top, reach = 0, -inf, EXPLORATION * spread
    for place, child in enumerate(children):
        assert child
        child.offers += 1
        if child.proven:
            bound = child.proven[seat]
        else:
            bound = child.total / child.visits + reach * sqrt(log(child.offers) / child.visits)
        if bound > top:
            best, top = place, bound
    return best, parent.children[seat, names[best]]


def _proof(parent: _Node, seat: int, options: int, for_a_win: bool) -> Sequence[float] | None:
    """The rewards of best play, if the mover has a sure win or every option is proven."""
    proven = [child.proven for child in parent.children.values() if child.proven]
    best = max(proven, key=lambda rewards: rewards[seat])
    return best if len(proven) == options or (for_a_win and best[seat] == 1) else None
