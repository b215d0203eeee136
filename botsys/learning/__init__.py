"""Trainers' base classes, and the fits that turn steps into models."""
