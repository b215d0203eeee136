"""The kinds of decision, and the one shape that they all reduce to."""
