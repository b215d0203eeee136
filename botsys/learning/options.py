"""What a fit is told, beside its steps."""

from dataclasses import dataclass
from typing import Literal

from botsys.models.model import Family, Model

Method = Literal["advantages", "winners", "imitation"]
METHODS: dict[Method, str] = {
    "advantages": "the policy that played, moved toward the options that earned more",
    "winners": "GEMP's labels, the action after a win and the opposite after a loss",
    "imitation": "the policy that played, whatever it earned",
}


@dataclass(frozen=True)
class FitOptions:
    method: Method = "advantages"
    family: Family = "logistic"
    start: Model | None = None
    """What was learned from steps that are not among these."""
    rate: float = 5
    """The size of a step toward what paid."""
    shrink: float = 0
    """The share of its logits that such a step takes away."""
    smoothing: float = 10
    """The ridge penalty on advantages."""
    playouts: int = 1
    """How many games each logged playout is the mean of."""
    discount: float = 1
    """The factor on a value that is one decision later."""
    passes: int = 200
    most_samples: int = 500_000
    """Gradient descent goes over the steps this many times, or until it has seen this many."""
    learning_rate_scale: float = 2.5
    """What it multiplies its usual learning rate by, at first."""
    most_bytes: int = 200_000
    """For the packed weights of a model that makes its own inputs."""
