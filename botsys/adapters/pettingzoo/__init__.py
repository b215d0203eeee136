"""Environments of PettingZoo and Gymnasium, with no code of their own."""
