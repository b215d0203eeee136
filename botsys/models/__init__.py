"""Fitted models: how they score, their files and the registry that serves them."""
