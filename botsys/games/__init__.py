"""The games that ship with botsys. The framework finds them through entry points."""
