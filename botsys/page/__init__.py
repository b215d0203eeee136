"""The page: the Play, Train and Bots views, for any game."""
