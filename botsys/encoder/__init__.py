"""The encoder: from a view or a move, as any plain data, to named numbers."""
