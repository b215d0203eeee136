"""Rivals in other people's games. No bot is trained against them."""

import random
from typing import Any

import numpy as np

from botsys.bots.decider import Decider


def bandit_bot(state: Any, seat: int, decision: Any, rng: random.Random) -> str:
    """The best of pyminion's example bots: it beats each of the others in most games."""
    from pyminion.bots.examples.bandit_bot import BanditBotDecider

    decide, game = getattr(BanditBotDecider(), f"{decision.name}_phase_decision"), state[0]
    card = decide([], game.players[seat], game)
    return card.name if card and card.name in decision.moves else "nothing"


def victory_point_player(game: Any, seat: int, decision: Any, rng: random.Random) -> Any:
    """The strongest player in catanatron's package."""
    from catanatron.players.search import VictoryPointPlayer

    actions = sorted(game.state.playable_actions, key=repr)
    action = VictoryPointPlayer(game.state.colors[seat]).decide(game, actions)
    return next(move for move in decision.moves if move[:2] == action[1:])


def against_blocker(bot: Decider, games: int, seed: int) -> float:
    """The bot's share of the wins in PettingZoo's own loop. Seats alternate, and a draw is half."""
    import pettingzoo

    env, rng, wins = pettingzoo.make("aec", "classic/connect_four-v3"), random.Random(seed), 0.0
    for number in range(games):
        env.reset(seed=number)
        for agent in env.agent_iter():
            observation, reward, is_over, _, _ = env.last()
            is_bot = agent == env.possible_agents[number % 2]
            if is_over:
                wins += is_bot * (1 + reward) / 2
                env.step(None)
            else:
                env.step(bot.act(observation, number) if is_bot else _block(observation, rng))
    return wins / games


def _block(observation: Any, rng: random.Random) -> int:
    """Take a win, or else block a loss, or else play at random."""
    planes = observation["observation"]
    legal: list[int] = np.flatnonzero(observation["action_mask"]).tolist()
    for plane in 0, 1:
        pieces = {*map(tuple, np.argwhere(planes[:, :, plane]).tolist())}
        for column in legal:
            if _makes_four(pieces, len(planes) - 1 - int(planes[:, column].sum()), column):
                return column
    return rng.choice(legal)


def _makes_four(pieces: set[Any], row: int, column: int) -> bool:
    lines = (
        [(row + step * down, column + step * across) for step in range(start, start + 4) if step]
        for down, across in ((0, 1), (1, 0), (1, 1), (1, -1))
        for start in range(-3, 1)
    )
    return any(map(pieces.issuperset, lines))
