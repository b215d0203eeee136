"""Small games in the styles that authors write in, with no trainer and no hand-made features."""

import enum
import random
from dataclasses import dataclass
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np

import botsys

Colour = enum.Enum("Colour", "RED BLUE GREEN")


@dataclass(frozen=True)
class Card:
    worth: int
    colour: Colour


@dataclass
class Take:
    slot: int


class Market(botsys.PlainGame):
    """Each seat takes a card. A trump counts three times."""

    name = "market"

    def __init__(self, top=6, trump_factor=3.0, open_deck=False, mode="short"):
        self.top, self.trump_factor = top, trump_factor

    def deal(self, loadouts, rng):
        cards = [Card(rng.randint(1, self.top), rng.choice([*Colour])) for _ in range(4)]
        return {"row": cards, "trump": rng.choice([*Colour]), "taken": [[], []], "secret": 1}

    def decision(self, state):
        if len(state["row"]) == 2:
            return None
        return len(state["row"]) % 2, botsys.Choice("take", map(Take, range(len(state["row"]))))

    def apply(self, state, move, rng):
        own = state["taken"][len(state["row"]) % 2]
        own.append(state["row"].pop(move.slot))

    def worth(self, state, card):
        return card.worth * (self.trump_factor if card.colour is state["trump"] else 1)

    def score(self, state, seat):
        return sum(self.worth(state, card) for card in state["taken"][seat])

    def observe(self, state, seat):
        return {name: value for name, value in state.items() if name != "secret"}

    def announce(self, state, seat, move):
        return f"takes a {state['row'][move.slot].worth}"


class Pile(NamedTuple):
    left: int = 9
    seat: int = 0


class Sticks(botsys.PlainGame):
    """Its states never change, and bots see them whole. Whoever takes the last stick wins."""

    name, perfect_information = "sticks", True

    def deal(self, loadouts, rng):
        return Pile()

    def decision(self, pile):
        moves = {("take", count) for count in range(1, min(3, pile.left) + 1)}
        return (pile.seat, botsys.Choice("take", moves)) if pile.left else None

    def apply(self, pile, move, rng):
        return Pile(pile.left - move[1], 1 - pile.seat)

    def score(self, pile, seat):
        return int(not pile.left and seat != pile.seat)


def questions(totals, rng):
    for seat in range(2):
        while totals[seat] <= 20 and (yield seat, botsys.YesNo("draw")):
            totals[seat] += rng.randint(1, 10)


class Loop(botsys.PlainGame):
    """Its state holds a generator, and so cannot be copied."""

    name = "loop"

    def deal(self, loadouts, rng):
        loop = questions(totals := [0, 0], rng)
        return SimpleNamespace(totals=totals, loop=loop, asked=next(loop))

    def decision(self, state):
        return state.asked

    def apply(self, state, draw, rng):
        try:
            state.asked = state.loop.send(draw)
        except StopIteration:
            state.asked = None

    def score(self, state, seat):
        return state.totals[seat] * (state.totals[seat] <= 20)

    def observe(self, state, seat):
        return {"total": state.totals[seat]}


def on_a_whim(state, seat, decision, rng):
    print("thinking")
    return random.random() < 0.7


class Noisy(botsys.PlainGame):
    """It throws the global generators' dice, and talks."""

    name, perfect_information = "noisy", True
    strategies = {"whim": botsys.RuleBot(on_a_whim)}  # noqa: RUF012

    def deal(self, loadouts, rng):
        print("dealing")
        return {"totals": [random.randint(1, 10), random.randint(1, 10)], "seat": 0}

    def decision(self, state):
        return (state["seat"], botsys.YesNo("draw")) if state["seat"] < 2 else None

    def apply(self, state, draw, rng):
        print("drawing")
        state["totals"][state["seat"]] += draw * int(np.random.randint(1, 11))
        state["seat"] += not draw or state["totals"][state["seat"]] > 20

    def score(self, state, seat):
        return state["totals"][seat] * (state["totals"][seat] <= 20)
