"""Let a policy propose a few options, and see how their afterstates compare."""

from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from botsys.decisions.picks import Origin
from botsys.engine.lookahead import Lookahead
from botsys.search.critic import Critic
from botsys.support.arrays import Floats


class Breadth(NamedTuple):
    options: int
    """The most options that are tried for one pick."""
    reach: float
    """An option whose priority is this far or further below the highest is not tried."""


def proposals(priorities: Floats, breadth: Breadth) -> list[list[int]]:
    """For each pick, the options that are worth trying."""
    ranked = np.argsort(-priorities, axis=1, kind="stable")[:, : breadth.options]
    ordered = np.take_along_axis(priorities, ranked, axis=1)
    sizes = np.sum(ordered > ordered[:, :1] - breadth.reach, axis=1)
    return [own[:size] for own, size in zip(ranked.tolist(), sizes.tolist(), strict=True)]


def afterstate_advantages(
    look: Lookahead[Any], critic: Critic, origin: Origin, priorities: Floats, breadth: Breadth
) -> Floats:
    """(picks, options): each tried option's value less their mean, and NaN for the others.

    A pick's options all get the same sampled deal and luck, to make the comparison less noisy.
    """
    proposed = proposals(priorities, breadth)
    sizes = np.array([*map(len, proposed)])
    is_tried, values = np.zeros(priorities.shape, np.bool_), np.zeros(priorities.shape)
    is_tried[np.arange(len(sizes)).repeat(sizes), [*chain(*proposed)]] = True
    if len(picks := np.flatnonzero(sizes > 1)):
        options = [own for own in proposed if len(own) > 1]
        own = origin._replace(rows=origin.rows[picks], seats=origin.seats[picks])
        afterstates = look.afterstates(*look.determinized(own), options)
        values[picks[afterstates.parents], afterstates.options] = critic.rate(
            look, afterstates
        ).values
    return np.where(is_tried, values - (values.sum(axis=1) / sizes)[:, None], np.nan)
