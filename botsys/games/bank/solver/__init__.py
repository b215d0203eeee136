"""Heads-up BANK with sealed calls, solved by backward induction. No model is trained on it."""
