"""Whole games, played through public names only, as the fixtures of a release record them."""

import random

import botsys


def transcript(game, models, names, number, most_moves):
    """What every named bot answers at each move of one game. They take turns to be obeyed."""
    bots = {name: botsys.load_bot(name, game, models) for name in names}
    table, rng, moves = _table(game), random.Random(number), []
    table.deal(rng)
    while len(moves) < most_moves and table.is_open():
        seed = 100 * number + len(moves)
        answers = {name: bot.act(table.state, seed) for name, bot in bots.items()}
        moves.append({name: _plain(action) for name, action in answers.items()})
        table.apply(answers[names[(number + len(moves)) % len(names)]], rng)
    return moves


def _table(game):
    return _PythonTable(game) if isinstance(game, botsys.PlainGame) else _SpielTable(game)


def _plain(action):
    if isinstance(action, list | tuple):
        return [*map(_plain, action)]
    return getattr(action, "label", action)


class _PythonTable:
    def __init__(self, game):
        self.game = game

    def deal(self, rng):
        self.state = self.game.deal([{}] * self.game.usual_players, rng)

    def is_open(self):
        return self.game.decision(self.state) is not None

    def apply(self, action, rng):
        self.game.apply(self.state, action, rng)


class _SpielTable:
    def __init__(self, name):
        import pyspiel

        self.state = pyspiel.load_game(name.removeprefix("openspiel:")).new_initial_state()

    def deal(self, rng):
        while self.state.is_chance_node():
            self.state.apply_action(
                rng.choices(*zip(*self.state.chance_outcomes(), strict=True))[0]
            )

    def is_open(self):
        return not self.state.is_terminal()

    def apply(self, action, rng):
        self.state.apply_action(action)
        self.deal(rng)
