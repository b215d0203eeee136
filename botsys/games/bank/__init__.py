"""BANK: two dice feed a shared pot, and each player picks a moment to take it."""
