"""The algorithms that learn from every step of self-play, each in a file of its own."""

from botsys.training.algorithms.base import Algorithm
from botsys.training.algorithms.hedge import Hedge
from botsys.training.algorithms.ppo import Ppo
from botsys.training.algorithms.td import TdLambda
from botsys.training.plan import AlgorithmName

ALGORITHMS: dict[AlgorithmName, type[Algorithm]] = {"ppo": Ppo, "td": TdLambda, "hedge": Hedge}
