"""Measure a game by letting a bot play it. `study.py` puts the questions, in order."""
