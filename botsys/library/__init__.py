"""The Python API. The commands, and the routes that compare bots, are thin over it."""
