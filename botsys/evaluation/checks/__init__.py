"""The checks of `botsys check-game`."""
