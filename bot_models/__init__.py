"""The shipped models. `make models` trains them."""
