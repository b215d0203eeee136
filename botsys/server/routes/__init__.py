"""The routes, a file for each group. Those of whole games are in `tables/`."""
