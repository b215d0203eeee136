"""Catan, by catanatron, at a table of four."""

from catanatron import Color, Game, Player
from catanatron.game import TURNS_LIMIT

import botsys


class Catan(botsys.PlainGame):
    players = range(4, 5)

    def deal(self, loadouts, rng):
        return Game([Player(color) for color in Color])

    def decision(self, game):
        if game.winning_color() or game.state.num_turns >= TURNS_LIMIT:
            return None
        yields, moves = game.state.board.map.node_production, set()
        for _, kind, value in game.state.playable_actions:
            moves.add((kind, value, sum(yields[value].values()) if type(value) is int else 0))
        return game.state.current_player_index, botsys.Choice("move", moves)

    def apply(self, game, move, rng):
        game.execute(next(each for each in game.state.playable_actions if each[1:] == move[:2]))

    def score(self, game, seat):
        return game.state.player_state[f"P{seat}_ACTUAL_VICTORY_POINTS"]

    def observe(self, game, seat):
        facts = game.state.player_state
        own = {name[3:]: value for name, value in facts.items() if name[1] == str(seat)}
        return {"me": own, "points": [facts[f"P{each}_VICTORY_POINTS"] for each in range(4)]}
