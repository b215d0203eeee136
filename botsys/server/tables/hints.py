"""A hint: the move that ~bot thinks best, where in play it would draw among several."""

import re

import numpy as np

from botsys.decisions.described import indexed, plain
from botsys.decisions.kinds import Subset
from botsys.decisions.picks import Picks, Topic
from botsys.decisions.wording import answer_in_words
from botsys.engine.bot import Bot, Source
from botsys.engine.presenter import Presenter
from botsys.server.tables.schemas import Hint
from botsys.support.arrays import Floats, States

_REPEAT = re.compile(r" #\d+$")


class _Greedy(Bot):
    """Takes another bot's likeliest option. Copies of one card count together."""

    def __init__(self, bot: Bot) -> None:
        self.bot, self.chances = bot, list[list[float]]()

    def probabilities(self, picks: Picks) -> Floats:
        legal = np.flatnonzero(picks.legal[0])
        chances = self.bot.probabilities(picks)[0, legal]
        self.chances.append(chances.tolist())
        labels = [_REPEAT.sub("", picks.options_of(0)[option]) for option in legal.tolist()]
        kinds = np.unique(labels, return_inverse=True)[1]
        pooled = np.bincount(kinds, chances)[kinds]
        best = np.zeros(picks.legal.shape)
        best[0, legal] = chances * (pooled == pooled.max())
        shares: Floats = best / best.sum()
        return shares

    def takes_whole_answers(self, topic: Topic) -> bool:
        return self.bot.takes_whole_answers(topic)

    def source_in_play(self, topic: Topic) -> Source:
        return self.bot.source_in_play(topic)


def hint_for(
    presenter: Presenter, bot: Bot, states: States, seat: int, key: int, turn: int
) -> Hint:
    decision, greedy = presenter.decision(states, seat), _Greedy(bot)
    chosen, chances, source = presenter.ask(greedy, states, seat, key)
    is_whole = isinstance(decision, Subset) and bot.takes_whole_answers(decision.topic)
    if greedy.chances and not is_whole:
        chances = greedy.chances[0]
    _, menu = decision.next_pick(())
    return Hint(
        turn=turn,
        action=plain(indexed(decision).action(chosen)),
        answer=answer_in_words(decision, chosen),
        probabilities=dict(zip(menu.options if menu else (), chances, strict=False)),
        fallback=source.fallback,
    )
