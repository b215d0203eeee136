"""One self-contained HTML page on how a bot plays: measured, then drawn, then laid out."""
