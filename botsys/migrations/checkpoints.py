"""Upgrade a checkpoint of format 1 or 2 to format 3."""

from typing import Any

_NEVER_READ = "steps_per_game", "half_life", "shrink", "optimism", "smoothing"
"""Settings that a run with a value model stored and ignored."""


def migrated(document: dict[str, Any]) -> dict[str, Any]:
    found, settings = document.get("format"), document.get("settings")
    if found not in (1, 2) or not isinstance(settings, dict):
        return document
    if found == 1:  # Format 1 lacks the settings `method` and `region_steps`.
        method = "winners" if settings.get("preset") == "gemp" else "imitation"
        settings = settings | {"method": method, "region_steps": 0}
    if "trace_decay" in settings:
        # No current learner can resume these models. With `learner` empty, the run starts again
        # from its published set.
        settings = {name: value for name, value in settings.items() if name not in _NEVER_READ}
        settings, document = settings | {"method": "imitation"}, document | {"learner": {}}
    return document | {"format": 3, "settings": settings}
