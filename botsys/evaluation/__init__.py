"""How strong a bot is, and how it plays."""
