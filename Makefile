PYTHON ?= python3
BIN := .venv/bin
INSTALL ?= $(BIN)/pip install
SHIPPED := --models runs/shipped --resume

.PHONY: run test lint models

run: .venv/installed
	$(BIN)/botsys serve

test: .venv/installed-dev
	$(BIN)/pytest -n 2 --dist worksteal

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Trains the shipped models again. An interrupted run goes on where it stopped.
models: .venv/installed
	$(BIN)/botsys train $(SHIPPED) --generations 130 --playouts 48
	$(BIN)/botsys train $(SHIPPED) --generations 80 --games 8000 --playouts 32 --learning-rate 12 --bot shark
	$(BIN)/botsys train $(SHIPPED) --game pig --generations 60
	rm -rf bot_models/bank bot_models/pig
	$(BIN)/botsys publish runs/shipped --models bot_models
	$(BIN)/botsys publish runs/shipped --models bot_models --bot shark
	$(BIN)/botsys publish runs/shipped --models bot_models --game pig

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	@echo "Installing. This takes about a minute."
	$(INSTALL) -q -e .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	@echo "Installing. This takes about a minute."
	$(INSTALL) -q -e '.[dev]'
	touch $@ .venv/installed
