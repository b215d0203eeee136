"""Adapters that give other people's games the form of a `Game`."""
