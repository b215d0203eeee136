"""Python's cycle collector, in the processes that are botsys's own."""

import gc

NEW_OBJECTS = 50_000


def collect_seldom() -> None:
    """Run the collector less often: games, numba and scipy make many objects but few cycles."""
    gc.set_threshold(NEW_OBJECTS)
