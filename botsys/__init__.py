"""Tiny, fast, strong bots for turn-based games."""
