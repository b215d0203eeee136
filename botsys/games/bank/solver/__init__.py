"""Heads-up BANK with sealed calls, solved by backward induction. It measures; it never teaches."""
