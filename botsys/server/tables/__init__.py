"""Tables, where people and bots play whole games."""
