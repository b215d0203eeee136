"""What gradient descent minimises, as the gradient with respect to one step's scores."""

from typing import NamedTuple

import numpy as np

from botsys.support.arrays import Floats, Ints
from botsys.support.compiled import kernel

CHANCE, POINTS, IMITATION, POLICY_GRADIENT = range(4)
CLIP = 0.2
MOST_RATIO, HUBER, BARRIER = 3.0, 3.0, 0.1


class Loss(NamedTuple):
    """One of four, by `kind`.

    CHANCE: logistic, for one score whose label is from 0 to 1.
    POINTS: Huber's, for one score whose label is any number.
    IMITATION: cross-entropy, for a softmax whose labels are chances.
    POLICY_GRADIENT: PPO's clipped objective (Schulman et al., 2017) with an entropy bonus. The
    labels are the chances that the options had when they were played.
    """

    kind: int
    labels: Floats
    """For each option."""
    chosen: Ints = np.zeros(0, np.int64)
    advantages: Floats = np.zeros(0)
    entropy: float = 0.0


@kernel
def to_gradient(loss: Loss, step: int, first: int, scores: Floats) -> None:
    """Replace the step's scores by their gradient. `first` is its first option's row."""
    labels = loss.labels[first : first + len(scores)]
    if loss.kind == CHANCE:
        scores[0] = 1 / (1 + np.exp(-scores[0])) - labels[0]
        return
    if loss.kind == POINTS:
        scores[0] = min(max(scores[0] - labels[0], -HUBER), HUBER)
        return
    top, total = scores.max(), 0.0
    for option in range(len(scores)):
        scores[option] = np.exp(scores[option] - top)
        total += scores[option]
    scores /= total
    if loss.kind == IMITATION:
        scores -= labels
        return
    chosen, advantage = loss.chosen[step], loss.advantages[step]
    ratio = scores[chosen] / labels[chosen]
    is_clipped = ratio > 1 + CLIP if advantage > 0 else ratio < 1 - CLIP
    pull, entropy = 0.0 if is_clipped else min(ratio, MOST_RATIO) * advantage, 0.0
    for chance in scores:
        entropy -= chance * np.log(chance + 1e-300)
    for option, chance in enumerate(scores):
        scores[option] = pull * (chance - (option == chosen))
        scores[option] += loss.entropy * chance * (np.log(chance + 1e-300) + entropy)
        # The entropy's own pull vanishes with the chance, and would let a dropped option stay so.
        scores[option] += loss.entropy * BARRIER * (chance - 1 / len(scores))
