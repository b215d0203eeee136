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
    """The model to start from. It holds what was learned from steps that the fit is not given."""
    rate: float = 5
    """The step size of mirror descent on advantages, or of Q-learning."""
    shrink: float = 0
    """The share by which a step of mirror descent shrinks the logits toward 0."""
    smoothing: float = 10
    """The ridge penalty on advantages."""
    playouts: int = 1
    """How many games each logged playout is the mean of."""
    discount: float = 1
    """The factor on a value that is one decision later."""
    passes: int = 200
    """The most epochs of gradient descent."""
    most_samples: int = 500_000
    """The most steps that gradient descent sees, over all its epochs."""
    learning_rate_scale: float = 2.5
    """The factor on the optimiser's usual learning rate, from which a fit anneals toward 0."""
    most_bytes: int = 200_000
    """The size that an `EncodedModel`'s packed weights are quantised to fit."""
