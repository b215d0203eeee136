"""The concrete trainers. Every trainer class in this package is found by its `game`."""
