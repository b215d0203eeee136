"""How much more an option earned than the others, by the playouts that a step logged."""

from dataclasses import replace

import numpy as np

from botsys.steps.table import StepTable
from botsys.support.arrays import Floats

USUAL_ADVANTAGE = 0.12
"""Advantages with about this root mean square are learned at the learning rate itself."""
ADVANTAGE_FLOOR = 0.005
"""Added to that root mean square, so that tiny advantages do not blow a step up."""


def step_scale(advantages: Floats) -> float:
    """The factor that normalises a step by the size of its advantages.

    Where little is at stake, as at a large table, small advantages must count for more.
    """
    return USUAL_ADVANTAGE / (float(np.sqrt(np.mean(advantages**2))) + ADVANTAGE_FLOOR)


def with_rewards(steps: StepTable, playouts: int) -> StepTable:
    """Count the game itself as one more playout of the option that was taken."""
    means, payoffs = steps.playouts.copy(), (1 + steps.rewards) / 2
    means[steps.actions] += (payoffs - means[steps.actions]) / (playouts + 1)
    return replace(steps, playouts=means)
