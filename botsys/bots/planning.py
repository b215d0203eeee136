"""The bots that look ahead, wherever a pick comes with its game's state."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from botsys.bots.definitions import MOST_POSITIONS
from botsys.bots.trained import Appraisal, TrainedBot
from botsys.decisions.picks import Picks, Topic
from botsys.engine.bot import Bot, Source
from botsys.engine.deadline import is_late
from botsys.engine.game import Game
from botsys.engine.lookahead import OVER, Results
from botsys.engine.rules import teams_of
from botsys.engine.spec import GameSpec
from botsys.learning.results import ResultTrainer
from botsys.learning.trainer import Trainer
from botsys.learning.value import VALUE_TRAINER, PositionValueTrainer
from botsys.models.model import softmax
from botsys.models.registry import ModelSet
from botsys.models.valuation import Search
from botsys.search.mcts import mcts
from botsys.search.minimax import minimax
from botsys.search.results import Critic, Found, result_columns
from botsys.search.rollouts import rollouts
from botsys.support.arrays import Bools, Floats, Ints
from botsys.support.errors import BotsysError

BUDGETS: dict[Search, int] = {
    "none": 0,
    "minimax": 500,
    "rollouts": 500,
    "mcts": 1000,
}
"""Positions for each move, unless a bots file says otherwise."""
CLOSE = 0.02
"""A gap between two results' values that makes one e times as likely to be the better."""
RESULTS_AT_ONCE = 2_000_000
"""In numbers, which bounds the memory that a large batch takes."""


class Weighed(NamedTuple):
    """Every option of some picks, by the value of its result."""

    values: Floats
    """(picks, options), and -inf where the option is not legal."""
    rows: Ints
    """(picks, options): the option's row in `states`."""
    states: Floats
    ends: Bools
    """For each row of `states`, whether the game is over."""

    @classmethod
    def of(cls, picks: Picks, results: Results[Any], values: Floats, states: Floats) -> "Weighed":
        shape = len(picks), picks.legal.shape[1]
        by_option, rows = np.full(shape, -np.inf), np.zeros(shape, np.int64)
        by_option[results.parents, results.options] = values
        rows[results.parents, results.options] = np.arange(len(values))
        return cls(by_option, rows, states, results.movers == OVER)


class InstantBot(TrainedBot):
    """Looks one move ahead. A greedy value model picks the best result; else a policy sees them."""

    def __init__(self, game: Game, trainers: Sequence[Trainer], models: ModelSet) -> None:
        super().__init__(trainers, models)
        self.game, self._by_name = game, {trainer.name: trainer for trainer in self.trainers}
        self.critic = None
        if isinstance(trainer := self._by_name.get(VALUE_TRAINER), PositionValueTrainer):
            self.critic = Critic(game, trainer, models.models[trainer.name])

    @property
    def goes_by_value(self) -> bool:
        return bool(self.critic and self.critic.model.greedy and self.game.look_ahead)

    def probabilities(self, picks: Picks) -> Floats:
        if picks.origin is None or picks.topic.dominant:
            return super().probabilities(picks)
        if self.goes_by_value:
            return softmax(self.merits(picks), picks.legal, 0)
        if trainer := self.result_trainer_for(picks.topic):
            return self.chances(trainer, self.with_results(trainer, picks))
        return super().probabilities(picks)

    def merits(self, picks: Picks) -> Floats:
        if picks.origin and self.critic and self.goes_by_value:
            size = max(RESULTS_AT_ONCE // (picks.state.shape[1] * picks.legal.sum(axis=1).max()), 1)
            parts = (picks.take(slice(at, at + size)) for at in range(0, len(picks), size))
            values = np.concatenate([self.weigh(part).values for part in parts])
            return values / (CLOSE * self.critic.valuation.scale)
        if picks.origin and (trainer := self.result_trainer_for(picks.topic)):
            return trainer.scores(
                self.models.models[trainer.name], self.with_results(trainer, picks)
            )
        return super().merits(picks)

    def appraise(self, picks: Picks) -> Appraisal:
        if picks.origin is None:
            return super().appraise(picks)
        merits = self.merits(picks)
        is_greedy = self.goes_by_value or any(m.greedy for m in self.models.models.values())
        chances = softmax(merits.copy(), picks.legal, float(not is_greedy))
        return Appraisal.of(picks, chances, merits, self._wins_at_once(picks, chances))

    def _wins_at_once(self, picks: Picks, chances: Floats) -> Bools:
        """For each pick, whether its likeliest option ends the game with a win."""
        look, wins = self.game.look_ahead, np.zeros(len(picks), np.bool_)
        assert look and picks.origin
        starts = zip(*look.imagined(picks.origin), chances.argmax(axis=1).tolist(), strict=True)
        for pick, (position, key, option) in enumerate(
            starts if self.game.plays_for == "win" else ()
        ):
            if look.mover(result := look.child(position, option, key)) == OVER:
                (shares,) = teams_of(self.game).win_shares(np.array([look.scores(result)], float))
                wins[pick] = shares[picks.origin.seats[pick]] == 1
        return wins

    def source_in_play(self, topic: Topic) -> Source:
        trainer = (
            self.critic.trainer
            if self.critic and self.goes_by_value
            else self.result_trainer_for(topic)
        )
        return Source(trainer.name, self.models.version) if trainer else self.source(topic)

    def weigh(self, picks: Picks) -> Weighed:
        look = self.game.look_ahead
        assert look and self.critic and picks.origin
        results = look.results(*look.imagined(picks.origin))
        return Weighed.of(picks, results, *self.critic.rate(look, results))

    def worth(self, picks: Picks) -> Floats:
        """What the picks' positions are worth to their seats."""
        assert self.critic
        if self.goes_by_value:
            best: Floats = self.weigh(picks).values.max(axis=1)
            return best
        return self.critic.values(picks)

    def result_trainer_for(self, topic: Topic) -> ResultTrainer | None:
        plain = self.trainer_for(topic) if self.game.look_ahead else None
        trainer = self._by_name.get(ResultTrainer.name_for(plain)) if plain else None
        return trainer if isinstance(trainer, ResultTrainer) else None

    def with_results(self, trainer: ResultTrainer, picks: Picks) -> Picks:
        assert self.game.look_ahead
        return trainer.picks(
            picks, result_columns(self.game.look_ahead, teams_of(self.game), picks)
        )


class SearchBot(InstantBot):
    """Searches in the way that its value model names."""

    slow = searches = True

    def __init__(
        self, game: Game, trainers: Sequence[Trainer], models: ModelSet, search: Search, budget: int
    ) -> None:
        super().__init__(game, trainers, models)
        self.search, self.budget = search, budget
        self._instant = InstantBot(game, trainers, models)

    @property
    def without_search(self) -> InstantBot:
        return self._instant

    def probabilities(self, picks: Picks) -> Floats:
        if picks.origin is None or picks.topic.dominant:
            return super().probabilities(picks)
        return _certain(picks, self._search(picks))

    def appraise(self, picks: Picks) -> Appraisal:
        if picks.origin is None:
            return super().appraise(picks)
        found = self._search(picks)
        chances = _certain(picks, found)
        wins = self._wins_at_once(picks, chances) | [each.is_sure_win for each in found]
        return Appraisal.of(picks, chances, self.merits(picks), wins)

    def _search(self, picks: Picks) -> list[Found]:
        look, critic, budget = self.game.look_ahead, self.critic, self.budget
        assert look and critic and picks.origin
        starts = zip(*look.imagined(picks.origin), strict=True)
        if self.search == "minimax":
            return [minimax(look, critic, *start, budget, is_late) for start in starts]
        if self.search == "mcts":
            return [mcts(self.game, look, *start, budget, is_late) for start in starts]
        means = self.game, look, self._instant, self.worth, critic.valuation
        first_chances = softmax(self.merits(picks), picks.legal, 1)
        return [
            Found(rollouts(*means, position, chances, key, budget, is_late))
            for (position, key), chances in zip(starts, first_chances, strict=True)
        ]


class MctsBot(Bot):
    """~mcts."""

    slow = searches = True

    def __init__(self, game: Game, simulations: float = BUDGETS["mcts"]) -> None:
        if not 1 <= simulations <= MOST_POSITIONS:
            raise BotsysError(
                f"~mcts takes 1 to {MOST_POSITIONS:,} simulations, not {simulations:g}"
            )
        self.game, self.simulations = game, round(simulations)

    def probabilities(self, picks: Picks) -> Floats:
        look = self.game.look_ahead
        if picks.origin is None or look is None:
            raise BotsysError("~mcts needs the game's own state, and cannot answer from features")
        starts = zip(*look.imagined(picks.origin), strict=True)
        found = [mcts(self.game, look, *start, self.simulations, is_late) for start in starts]
        return _certain(picks, found)


def trained_bot(
    game: GameSpec, trainers: Sequence[Trainer], models: ModelSet, budget: int | None
) -> TrainedBot:
    """Without a budget, it searches only if training found that to pay."""
    if VALUE_TRAINER not in models.models or not isinstance(game, Game) or not game.look_ahead:
        return TrainedBot(trainers, models)
    bot = InstantBot(game, trainers, models)
    assert bot.critic
    search = bot.critic.valuation.search
    if budget and search == "none":
        search = "rollouts"
    budget = BUDGETS[search] if budget is None else budget
    return SearchBot(game, trainers, models, search, budget) if budget else bot


def _certain(picks: Picks, found: Sequence[Found]) -> Floats:
    chances = np.zeros((len(picks), picks.legal.shape[1]))
    chances[np.arange(len(picks)), [each.option for each in found]] = 1
    return chances
