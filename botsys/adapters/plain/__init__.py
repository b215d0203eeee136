"""Games that are written in plain Python, for one state at a time."""
