from types import MappingProxyType

from .q_table import QTableTrainer


class HabitQTableTrainer(QTableTrainer):
    """A Q-table that also sees how early the main rival has banked: never, early, midway, late."""

    model_set = "opponent-modeling"
    buckets = MappingProxyType({**QTableTrainer.buckets, "rival's lowest bank": (1, 75, 175)})
