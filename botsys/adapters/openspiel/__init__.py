"""Any turn-based game of OpenSpiel, with no code of its own."""
