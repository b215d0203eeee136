"""What follows the learning: the choice of a search, the levels, and the verdict."""
