"""Games, bots, and the one loop that plays them in lockstep."""
