from types import MappingProxyType

from .q_table import QTableTrainer


class HabitQTableTrainer(QTableTrainer):
    """The same, by how early the main rival has banked so far: never, early, midway or late."""

    model_set = "opponent-modeling"
    buckets = MappingProxyType({**QTableTrainer.buckets, "rival's lowest bank": (1, 75, 175)})
