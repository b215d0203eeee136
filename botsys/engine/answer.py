"""Answer one whole decision, pick by pick."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from botsys.decisions.kinds import Decision
from botsys.decisions.picks import Menu, Origin, Picks
from botsys.engine.bot import Bot, Source
from botsys.engine.luck import derive_seed, draw, game_keys
from botsys.engine.rules import Rules
from botsys.support.arrays import States


class Pick(NamedTuple):
    menu: Menu
    probabilities: list[float]
    choice: int


class Answer(NamedTuple):
    action: Any
    picks: list[Pick]
    """The picks that led to the action, without those that had only one option."""
    source: Source


def answer(bot: Bot, decision: Decision, state: Sequence[float], seed: int) -> Answer:
    """`state` has a number for each of the game's features. The same seed draws the same action."""
    features, zero = np.array([state], np.float64), np.zeros(1, np.int64)
    picks: list[Pick] = []
    chosen, menu = decision.next_pick(())
    while menu:
        chances = bot.probabilities(Picks.of(decision.topic, features, [menu]))
        luck = game_keys(derive_seed("answer", seed), zero + len(chosen))
        choice = int(draw(chances, luck, zero, zero)[0])
        picks.append(Pick(menu, chances[0].tolist(), choice))
        chosen, menu = decision.next_pick((*chosen, choice))
    return Answer(decision.action(chosen), picks, bot.source(decision.topic))


def act(bot: Bot, game: Rules, state: Any, seed: int, players: int | None = None) -> Answer:
    """The bot's action in a state of the game's own. The same seed draws the same action."""
    rows, made = np.zeros(1, np.int64), list[Pick]()
    source = Source()

    def pick(states: States, seat: int) -> int:
        nonlocal source
        seats, luck = rows + seat, game_keys(derive_seed("act", seed), game.moves(states))
        if bot.takes_whole_answers(game.topics[topic := int(game.asked(states)[0, seat])]):
            game.offer_whole_answers(states, rows)
        picks = game.picks(states, topic, rows, seats)
        picks.origin = Origin(states, rows, seats, luck)
        chances, source = bot.probabilities(picks), bot.source_in_play(picks.topic)
        choice, legal = int(draw(chances, luck, rows, seats)[0]), np.flatnonzero(picks.legal[0])
        menu = Menu(tuple(picks.options_of(0)[option] for option in legal.tolist()))
        made.append(Pick(menu, chances[0, legal].tolist(), int(np.searchsorted(legal, choice))))
        return choice

    action = game.action_for(state, pick, players)
    return Answer(action, made, source)
