"""Python's cycle collector, in the processes that are botsys's own."""

import gc

NEW_OBJECTS = 50_000


def collect_seldom() -> None:
    """Games make many small containers and few cycles, and so does importing numba and scipy."""
    gc.set_threshold(NEW_OBJECTS)
