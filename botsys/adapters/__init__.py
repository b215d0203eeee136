"""Adapters for games that were written for other libraries, or in other languages."""
