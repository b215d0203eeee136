"""A game whose engine runs elsewhere, and whose decisions a TOML file declares."""
