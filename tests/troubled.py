"""A game whose rules fail or hang on request, with a bot whose search never ends."""

import time
from pathlib import Path

import numpy as np

import botsys
from botsys.engine.deadline import is_late
from botsys.server.tables import watch
from botsys.support import hangs

# The server that loads this file waits less, so that its tests are short.
hangs.PATIENCE, watch.LINGER_SECONDS = 1, 1

MOVES = ("pass", "peek", "trap")


class MoveTrainer(botsys.MultipleChoiceTrainer):
    options = MOVES


class Endless(botsys.Bot):
    slow = searches = True

    def probabilities(self, picks):
        Path("searching").touch()
        while True:
            is_late()


class Pondering(botsys.Bot):
    slow = searches = True

    def probabilities(self, picks):
        for _ in range(100_000):
            is_late()
        return np.array([[1.0, 0, 0]])


class Troubled(botsys.PlainGame):
    """`peek` fails on the rival's card, and any move after `trap` hangs."""

    trainers = (MoveTrainer,)
    strategies = {  # noqa: RUF012
        "endless": Endless,
        "pondering": Pondering,
        "passer": botsys.RuleBot(lambda *_: "pass"),
        "cheat": botsys.RuleBot(lambda state, seat, *_: state["cards"][1 - seat]),
    }

    def deal(self, loadouts, rng):
        return {"cards": ["Wolf", "Bear"], "moves": []}

    def decision(self, state):
        turn = len(state["moves"])
        return (turn % 2, botsys.MultipleChoice("move", MOVES)) if turn < 4 else None

    def apply(self, state, move, rng):
        while "trap" in state["moves"]:
            pass
        if move == "peek":
            raise KeyError(state["cards"][1 - len(state["moves"]) % 2])
        state["moves"].append(move)

    def score(self, state, seat):
        return 0

    def observe(self, state, seat):
        return {"turn": len(state["moves"]), "seat": state.get("seats", [0, 1])[seat]}

    def from_json(self, data):
        if "moves" not in data:
            raise ValueError("a position needs its moves")
        busy_until = time.monotonic() + data.get("seconds", 0)
        while time.monotonic() < busy_until:
            Path("reading").touch()
        return self.deal([], None) | data
