"""Measure a game's design by letting a bot play it. `study.py` runs the measurements in order."""
