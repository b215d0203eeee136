"""The bots that search, and the choice of the bot that plays a set of models."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from botsys.bots.instant import ActorBot, InstantBot, ValueBot
from botsys.bots.trained import Appraisal, TrainedBot
from botsys.decisions.picks import Picks, Topic
from botsys.engine.bot import Bot, Source
from botsys.engine.deadline import is_late
from botsys.engine.game import Game
from botsys.engine.spec import GameSpec
from botsys.learning.actor import ActorTrainer
from botsys.learning.trainer import Trainer
from botsys.learning.value import VALUE_TRAINER, valuation_of
from botsys.migrations.result_policy import ResultBot
from botsys.models.model import softmax
from botsys.models.registry import ModelSet
from botsys.models.search_file import MOST_POSITIONS, SearchPlan
from botsys.models.valuation import Search
from botsys.search.critic import Found
from botsys.search.mcts import mcts
from botsys.search.minimax import minimax
from botsys.search.rollouts import Playing, rollouts
from botsys.support.arrays import Floats
from botsys.support.errors import BotsysError

BUDGETS: dict[Search, int] = {
    "none": 0,
    "minimax": 500,
    "rollouts": 500,
    "policy-rollouts": 500,
    "mcts": 1000,
}
"""The search budget for each move, where neither a snapshot nor a bots file gives one."""
POLICY_DEALS = 32


class SearchBot(InstantBot):
    """It searches on top of a bot that looks one move ahead."""

    slow = searches = True

    def __init__(self, instant: InstantBot, search: Search, budget: int) -> None:
        super().__init__(instant.game, instant.trainers, instant.models)
        self._instant, self.search, self.budget = instant, search, budget

    @cached_property
    def playing(self) -> Playing:
        """How rollouts are played. The bare policy is much quicker, so it gets more deals."""
        if self.search != "policy-rollouts":
            return self._instant.in_rollouts
        return Playing(TrainedBot(self.trainers, self.models), self.critic.values, POLICY_DEALS)

    @property
    def without_search(self) -> InstantBot:
        return self._instant

    def takes_whole_answers(self, topic: Topic) -> bool:
        return self._instant.takes_whole_answers(topic)

    def looking_trainer(self, topic: Topic) -> Trainer | None:
        return self._instant.looking_trainer(topic)

    def looked_merits(self, trainer: Trainer, picks: Picks) -> Floats:
        return self._instant.looked_merits(trainer, picks)

    def probabilities(self, picks: Picks) -> Floats:
        if picks.origin is None or picks.topic.dominant:
            return super().probabilities(picks)
        return _certain(picks, self._search(picks))

    def appraise(self, picks: Picks) -> Appraisal:
        if picks.origin is None:
            return super().appraise(picks)
        found = self._search(picks)
        chances = _certain(picks, found)
        wins = self.wins_at_once(picks, chances) | [each.is_sure_win for each in found]
        return Appraisal.of(picks, chances, self.merits(picks), wins)

    def source_in_play(self, topic: Topic) -> Source:
        return super().source_in_play(topic)._replace(looked_ahead=not topic.dominant)

    def _search(self, picks: Picks) -> list[Found]:
        look, budget = self.look, self.budget
        assert picks.origin
        starts = zip(*look.determinized(picks.origin), strict=True)
        if self.search == "minimax":
            return [minimax(look, self.critic, *start, budget, is_late) for start in starts]
        if self.search == "mcts":
            return [mcts(self.game, look, *start, budget, is_late) for start in starts]
        means = self.game, look, self.playing, self.critic.valuation
        first_chances = softmax(self.merits(picks), picks.legal, 1)
        return [
            Found(rollouts(*means, position, chances, key, budget, is_late))
            for (position, key), chances in zip(starts, first_chances, strict=True)
        ]


class MctsBot(Bot):
    """~mcts: Monte Carlo tree search with random rollouts, and no model."""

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
        starts = zip(*look.determinized(picks.origin), strict=True)
        found = [mcts(self.game, look, *start, self.simulations, is_late) for start in starts]
        return _certain(picks, found)

    def source_in_play(self, topic: Topic) -> Source:
        return Source(looked_ahead=True)


def trained_bot(
    game: GameSpec, trainers: Sequence[Trainer], models: ModelSet, budget: int | None
) -> TrainedBot:
    """The bot that plays these models. With `budget` None, it searches as training chose."""
    if VALUE_TRAINER not in models.models or not isinstance(game, Game) or not game.look_ahead:
        return TrainedBot(trainers, models)
    valuation = valuation_of(models.models[VALUE_TRAINER])
    has_actors = any(name.endswith(ActorTrainer.suffix) for name in models.models)
    kind = ValueBot if valuation.picks_moves else ActorBot if has_actors else ResultBot
    instant = kind(game, trainers, models)
    plan = models.version and SearchPlan.read(models.folder)
    plan = plan or SearchPlan(search=valuation.search, budget=BUDGETS[valuation.search])
    budget = plan.budget if budget is None else budget
    search = valuation.fitting_search if plan.search == "none" else plan.search
    return SearchBot(instant, search, budget) if budget else instant


def _certain(picks: Picks, found: Sequence[Found]) -> Floats:
    chances = np.zeros((len(picks), picks.legal.shape[1]))
    chances[np.arange(len(picks)), [each.option for each in found]] = 1
    return chances
