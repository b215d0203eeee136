"""OpenSpiel's own search bot as a rival, and exact measures of bots for its games."""

import time
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pyspiel

from botsys.adapters.openspiel.game import OpenSpiel
from botsys.bots.decider import Decider
from botsys.bots.roster import Roster
from botsys.decisions.picks import Origin


class Duel(NamedTuple):
    wins: float
    """Draws count as half."""
    own_seconds: float
    rival_seconds: float
    """Both are for a move, on average."""


def against_mcts(bot: Decider, spiel: Any, simulations: int, numbers: range) -> Duel:
    """OpenSpiel's C++ bot, with one random rollout, a UCT constant of 2 and its solver on.

    The seats alternate, and each side is timed one move at a time, as a client would ask.
    """
    wins, seconds, moves = 0.0, np.zeros(2), np.zeros(2)
    bot.act(spiel.new_initial_state())  # It loads the kernels.
    for number in numbers:
        rollout = pyspiel.RandomRolloutEvaluator(1, number)
        rival = pyspiel.MCTSBot(spiel, rollout, 2, simulations, 1000, True, number, False)
        state, seat = spiel.new_initial_state(), number % 2
        while not state.is_terminal():
            is_rivals, started = int(state.current_player() != seat), time.perf_counter()
            action = rival.step(state) if is_rivals else bot.act(state, seed=number)
            seconds[is_rivals] += time.perf_counter() - started
            moves[is_rivals] += 1
            state.apply_action(action)
        wins += (1 + state.returns()[seat]) / 2
    own, rivals = (seconds / moves).tolist()
    return Duel(wins, own, rivals)


def chances_of(roster: Roster, name: str) -> Callable[[Any], dict[int, float]]:
    """From a pyspiel state to the chance that the bot gives each legal action."""
    game, bot, first = roster.game, roster.get(name), np.zeros(1, np.int64)
    assert isinstance(game, OpenSpiel)

    def chances(state: Any) -> dict[int, float]:
        found = {}

        def pick(states: Any, seat: int) -> int:
            picks = game.picks(states, 0, first, first + seat)
            picks.origin = Origin(states, first, first + seat, np.zeros(1, np.uint64))
            (row,) = bot.probabilities(picks)
            found.update({action: float(row[action]) for action in state.legal_actions()})
            return 0

        game.action_for(state, pick)
        return found

    return chances


def lost_lines(roster: Roster, spiel: Any) -> tuple[int, int]:
    """How many of the games that a rival can play, in either seat, ~bot loses; and of how many."""
    chances = chances_of(roster, "bot")

    @cache
    def lines(history: tuple[int, ...], seat: int) -> tuple[int, int]:
        state = spiel.new_initial_state()
        for action in history:
            state.apply_action(action)
        if state.is_terminal():
            return state.returns()[seat] < 0, 1
        actions = state.legal_actions()
        if state.current_player() == seat:
            actions = [action for action, chance in chances(state).items() if chance]
        lost, played = np.sum([lines((*history, action), seat) for action in actions], axis=0)
        return lost, played

    lost, played = np.add(lines((), 0), lines((), 1)).tolist()
    return lost, played


def exploitability(roster: Roster, spiel: Any) -> float:
    """Of ~bot, by OpenSpiel's own exact best responses, in chips a hand."""
    from open_spiel.python.algorithms import exploitability
    from open_spiel.python.policy import TabularPolicy

    policy, chances = TabularPolicy(spiel), chances_of(roster, "bot")
    for row, state in zip(policy.action_probability_array, policy.states, strict=True):
        for action, chance in chances(state).items():
            row[action] = chance
    return float(exploitability.exploitability(spiel, policy))
