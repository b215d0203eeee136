"""The bots that look one move ahead, wherever a pick comes with its game's state."""

from abc import abstractmethod
from collections.abc import Sequence
from copy import copy
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from botsys.bots.trained import Appraisal, TrainedBot
from botsys.decisions.picks import Picks, Topic
from botsys.engine.bot import Source
from botsys.engine.game import Game
from botsys.engine.lookahead import OVER, Afterstates, Lookahead
from botsys.learning.actor import ActorTrainer
from botsys.learning.companion import Companion
from botsys.learning.trainer import Trainer
from botsys.learning.value import VALUE_TRAINER, PositionValueTrainer
from botsys.models.model import softmax
from botsys.models.network import Network
from botsys.models.registry import ModelSet
from botsys.search.critic import Critic, stakes
from botsys.search.proposals import Breadth, afterstate_advantages, proposals
from botsys.search.rollouts import Playing
from botsys.support.arrays import Bools, Floats, Ints

CLOSE = 0.02
"""The temperature that turns afterstate values into logits, as a share of the rewards' scale."""
AFTERSTATES_AT_ONCE = 2_000_000
"""The most numbers (afterstates × features) valued at once, which bounds a batch's memory."""
IN_PLAY = Breadth(options=6, reach=6)
IN_ROLLOUTS = Breadth(options=4, reach=4)


class InstantBot(TrainedBot):
    """Looks one move ahead. With no game state or no look-ahead model, the policy answers."""

    def __init__(self, game: Game, trainers: Sequence[Trainer], models: ModelSet) -> None:
        super().__init__(trainers, models)
        self.game, self._by_name = game, {trainer.name: trainer for trainer in self.trainers}
        value = self._by_name[VALUE_TRAINER]
        assert isinstance(value, PositionValueTrainer)
        self.critic = Critic(game, value, self.models.models[VALUE_TRAINER])

    @property
    def look(self) -> Lookahead[Any]:
        look = self.game.look_ahead
        assert look
        return look

    @abstractmethod
    def looking_trainer(self, topic: Topic) -> Trainer | None:
        """The trainer of the model that answers on this topic by looking ahead, if one does."""

    @abstractmethod
    def looked_merits(self, trainer: Trainer, picks: Picks) -> Floats:
        """(picks, options): the logits that `trainer`'s model plays by, look-ahead included."""

    def companion_for(self, topic: Topic, kind: type[Companion]) -> Trainer | None:
        plain = self.trainer_for(topic)
        return self._by_name.get(plain.name + kind.suffix) if plain else None

    def probabilities(self, picks: Picks) -> Floats:
        if picks.origin and (trainer := self.looking_trainer(picks.topic)):
            return self._chances(trainer, picks, self.looked_merits(trainer, picks))
        return super().probabilities(picks)

    def merits(self, picks: Picks) -> Floats:
        if picks.origin and (trainer := self.looking_trainer(picks.topic)):
            return self.looked_merits(trainer, picks)
        return super().merits(picks)

    def appraise(self, picks: Picks) -> Appraisal:
        if picks.origin is None:
            return super().appraise(picks)
        merits, trainer = self.merits(picks), self.looking_trainer(picks.topic)
        chances = self._chances(trainer, picks, merits) if trainer else self.probabilities(picks)
        return Appraisal.of(picks, chances, merits, self.wins_at_once(picks, chances))

    def source_in_play(self, topic: Topic) -> Source:
        if trainer := self.looking_trainer(topic):
            return Source(trainer.name, self.models.version, looked_ahead=True)
        return self.source(topic)

    @property
    def in_rollouts(self) -> Playing:
        return Playing(self, self.critic.values)

    def wins_at_once(self, picks: Picks, chances: Floats) -> Bools:
        """For each pick, whether its likeliest option ends the game with a win."""
        look, wins = self.look, np.zeros(len(picks), np.bool_)
        assert picks.origin
        if self.game.plays_for == "win":
            likeliest = chances.argmax(axis=1)[:, None].tolist()
            afterstates = look.afterstates(*look.determinized(picks.origin), likeliest)
            for pick in np.flatnonzero(afterstates.movers == OVER).tolist():
                (own,) = stakes(self.game, look.batch([afterstates.positions[pick]]))
                wins[pick] = own[afterstates.seats[pick]] == 1
        return wins

    def _chances(self, trainer: Trainer, picks: Picks, merits: Floats) -> Floats:
        is_greedy = trainer is self.critic.trainer or self.models.models[trainer.name].greedy
        return softmax(merits.copy(), picks.legal, float(not is_greedy))


class ActorBot(InstantBot):
    """Its actor proposes a few options, and adds to each logit β × the afterstate's advantage."""

    breadth = IN_PLAY

    @cached_property
    def in_rollouts(self) -> Playing:
        """Rollouts look ahead too: a few well-played deals beat many by the bare policy."""
        quick = copy(self)
        quick.breadth = IN_ROLLOUTS
        return Playing(quick, quick.best_values, deals=4, loyalty=0.015)

    def takes_whole_answers(self, topic: Topic) -> bool:
        return topic.kind == "subset" and self.looking_trainer(topic) is not None

    def looking_trainer(self, topic: Topic) -> Trainer | None:
        return self.companion_for(topic, ActorTrainer)

    def looked_merits(self, trainer: Trainer, picks: Picks) -> Floats:
        model = self.models.models[trainer.name]
        assert isinstance(trainer, ActorTrainer) and isinstance(model, Network) and picks.origin
        logits, trusts = trainer.logits(model, picks)
        gains = afterstate_advantages(self.look, self.critic, picks.origin, logits, self.breadth)
        # An option that was not tried is taken to be no better than the worst that was.
        gains = np.where(np.isnan(gains), np.nanmin(gains, axis=1, keepdims=True), gains)
        merits: Floats = logits + trusts[:, None] * gains / model.afterstate_scale
        return merits

    def best_values(self, picks: Picks) -> Floats:
        """For each pick, the value of the best afterstate that is proposed."""
        if not isinstance(trainer := self.looking_trainer(picks.topic), ActorTrainer):
            return self.critic.values(picks)
        model = self.models.models[trainer.name]
        assert isinstance(model, Network) and picks.origin
        proposed = proposals(trainer.logits(model, picks)[0], self.breadth)
        afterstates = self.look.afterstates(*self.look.determinized(picks.origin), proposed)
        best = np.full(len(picks), -np.inf)
        np.maximum.at(best, afterstates.parents, self.critic.rate(self.look, afterstates).values)
        return best


class Weighed(NamedTuple):
    """The afterstate of every option of some picks, with its value."""

    values: Floats
    """(picks, options), and -inf where the option is not legal."""
    rows: Ints
    """(picks, options): the option's row in `states`."""
    states: Floats
    """The value model's input vector for each afterstate."""
    ends: Bools
    """For each row of `states`, whether the game is over."""

    @classmethod
    def of(
        cls, picks: Picks, afterstates: Afterstates[Any], values: Floats, states: Floats
    ) -> "Weighed":
        shape = len(picks), picks.legal.shape[1]
        by_option, rows = np.full(shape, -np.inf), np.zeros(shape, np.int64)
        by_option[afterstates.parents, afterstates.options] = values
        rows[afterstates.parents, afterstates.options] = np.arange(len(values))
        return cls(by_option, rows, states, afterstates.movers == OVER)


class ValueBot(InstantBot):
    """It tries every option, and takes the one whose afterstate has the best value."""

    def looking_trainer(self, topic: Topic) -> Trainer | None:
        return None if topic.dominant else self.critic.trainer

    def looked_merits(self, trainer: Trainer, picks: Picks) -> Floats:
        size = max(AFTERSTATES_AT_ONCE // (picks.state.shape[1] * picks.legal.sum(axis=1).max()), 1)
        parts = (picks.take(slice(at, at + size)) for at in range(0, len(picks), size))
        values = np.concatenate([self.weigh(part).values for part in parts])
        return values / (CLOSE * self.critic.valuation.scale)

    def weigh(self, picks: Picks) -> Weighed:
        look = self.look
        assert picks.origin
        afterstates = look.afterstates(*look.determinized(picks.origin))
        return Weighed.of(picks, afterstates, *self.critic.rate(look, afterstates))

    @property
    def in_rollouts(self) -> Playing:
        return Playing(self, self.best_values)

    def best_values(self, picks: Picks) -> Floats:
        """For each pick, the value of its best afterstate."""
        best: Floats = self.weigh(picks).values.max(axis=1)
        return best
