"""Pig: throw one die as often as you dare; a 1 loses the turn's points, and 100 wins."""
