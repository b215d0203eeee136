"""The HTTP server: decisions, tables, training runs and the page."""
