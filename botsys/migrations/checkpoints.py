"""Bring a checkpoint of an earlier format up to today's."""

from typing import Any


def migrated(document: dict[str, Any]) -> dict[str, Any]:
    found, settings = document.get("format"), document.get("settings")
    if found not in (1, 2) or not isinstance(settings, dict):
        return document
    if found == 1:  # It had no choice of method, and kept no old steps for a region.
        method = "winners" if settings.get("preset") == "gemp" else "imitation"
        settings = settings | {"method": method, "region_steps": 0}
    if "trace_decay" in settings:
        # Its learner is gone. With no models in learning, a run starts from its published set.
        settings, document = settings | {"method": "imitation"}, document | {"learner": {}}
    return document | {"format": 3, "settings": settings}
