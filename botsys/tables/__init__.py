"""BANK's tables, where people and bots play whole games, and the page that shows them."""
