"""Bots that play from models, and the names that games and bots go by."""
