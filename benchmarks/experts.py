"""Two outside programs that measure bots: GNU Backgammon's network, and a Connect Four solver.

They need the `benchmarks` extra. No model is ever trained on their answers.
"""

import random
from collections.abc import Iterator
from typing import Any

from botsys.bots.decider import Decider

OPENING_MOVES = 4


def against_gnubg(bot: Decider, spiel: Any, numbers: range) -> int:
    """How many of these games the bot wins against the network with no search. Seats alternate."""
    wins = 0
    for number in numbers:
        state, seat, dice = spiel.new_initial_state(), number % 2, random.Random(number)
        while not state.is_terminal():
            if state.is_chance_node():
                outcomes, chances = zip(*state.chance_outcomes(), strict=True)
                state.apply_action(dice.choices(outcomes, chances)[0])
            elif state.current_player() == seat:
                state.apply_action(bot.act(state, seed=number))
            else:
                state = max(_whole_turns(state), key=lambda after: _gnubg_chance(after, 1 - seat))
        wins += state.returns()[seat] > 0
    return wins


def _whole_turns(state: Any) -> Iterator[Any]:
    """OpenSpiel plays a double as two moves, with no chance between them."""
    mover, waiting, seen = state.current_player(), [state], set[str]()
    while waiting:
        position = waiting.pop()
        for after in map(position.child, position.legal_actions()):
            if (text := str(after)) not in seen:
                seen.add(text)
                if after.current_player() == mover:
                    waiting.append(after)
                else:
                    yield after


def _gnubg_chance(state: Any, mover: int) -> float:
    """That the seat which has just moved wins."""
    import gnubg_nn

    if state.is_terminal():
        return float(state.returns()[mover] > 0)
    bar = next(line for line in str(state).splitlines() if line.startswith("Bar:"))

    def checkers(seat: int) -> list[int]:
        points = range(24) if seat else range(23, -1, -1)  # From the seat's own home.
        return [*(state.board(seat, point) for point in points), bar.count("xo"[seat])]

    return 1 - float(gnubg_nn.probabilities([checkers(mover), checkers(1 - mover)], 0)[0])


def blunders(bot: Decider, spiel: Any, numbers: range) -> tuple[int, int]:
    """The bot's moves that change a game's result for the worse, and those at which one could.

    It plays both seats, after a few random moves.
    """
    from bitbully import BitBully, Board

    solver, errors, chances = BitBully(), 0, 0
    for number in numbers:
        state, rng = spiel.new_initial_state(), random.Random(number)
        for _ in range(OPENING_MOVES):
            state.apply_action(rng.choice(state.legal_actions()))
        while not state.is_terminal():
            scores = solver.score_all_moves(Board(state.history()))
            results = {column: (score > 0) - (score < 0) for column, score in scores.items()}
            action = bot.act(state, seed=number)
            chances += len({*results.values()}) > 1
            errors += results[action] < max(results.values())
            state.apply_action(action)
    return errors, chances
