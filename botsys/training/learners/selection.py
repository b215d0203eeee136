"""Choose by trial matches how policies are published: greedy or sampling, logistic or network."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from botsys.bots.trained import TrainedBot
from botsys.engine.game import Game
from botsys.engine.rules import Setup
from botsys.evaluation.compare import Allowance, compare
from botsys.evaluation.estimates import Estimate
from botsys.learning.imitation import divergence
from botsys.learning.new_models import new_lookup, new_network
from botsys.learning.trainer import Trainer
from botsys.learning.value import VALUE_TRAINER
from botsys.models.encoded import EncodedModel
from botsys.models.model import Family, Model
from botsys.models.registry import ModelSet
from botsys.steps.table import StepTable
from botsys.support.workers import Workers
from botsys.training.learners.base import Learner
from botsys.training.plan import Plan

MOST_GAMES = 4000
"""The most games in one trial."""
TIME_SHARE = 0.03
"""One trial's time, as a share of `Clock.ending`."""
GREED = 0.01
"""The least gain for which a bot with secrets plays greedily, and so predictably. Like `TOLERANCE`,
it is in standard deviations of a game's result."""
TOLERANCE = 0.06
"""A logistic policy replaces the network if its trial rules out a loss larger than this."""
USUAL_GREED = 0.15
"""About what greed gains where play need not be mixed, in the same units."""
FAITHFUL = 0.005
"""A logistic policy within this KL divergence of the network, in nats, replaces it untried."""
SAMPLED_STEPS = 10_000


def with_greed(models: Mapping[str, Model], *, is_greedy: bool) -> dict[str, Model]:
    """The same set, with policies that take their likeliest option, or that sample."""
    return {
        name: model if name == VALUE_TRAINER else replace(model, greedy=is_greedy)
        for name, model in models.items()
    }


def blank_policy(trainer: Trainer, steps: StepTable, family: Family, width: int) -> EncodedModel:
    steps = _sample(steps)
    return new_network(trainer, steps, width) if family == "mlp" else new_lookup(trainer, steps)


@dataclass(frozen=True)
class Trials:
    """Matches between variants of a set. They play without look-ahead, so that games are quick."""

    game: Game
    setup: Setup
    plan: Plan
    allowance: Allowance
    workers: Workers
    was_greedy: bool
    """Whether the run's teacher was greedy. If so, greed stays unless it clearly loses."""

    def choose(
        self, learner: Learner, generation: int, fitted: dict[str, Model], may_change_family: bool
    ) -> dict[str, Model]:
        """The set to publish. The learner's `starts` become those that it was fitted from."""
        is_greedy = not self.plan.is_mixed
        if is_greedy and self.plan.has_secrets:
            # Where play is rightly mixed its options are equally good, and greed gains nothing.
            sampling = with_greed(fitted, is_greedy=False)
            if not (is_greedy := self.favours_greed(self._gain(learner, fitted, sampling))):
                fitted, learner.starts = sampling, with_greed(learner.starts, is_greedy=False)
        if not may_change_family:
            return fitted

        networks, replayed = (
            learner.starts,
            {t: learner.replayed(t, generation) for t in learner.players},
        )
        blanks = {t.name: blank_policy(t, own, "logistic", 0) for t, own in replayed.items() if own}
        learner.starts = with_greed({**networks, **blanks}, is_greedy=is_greedy)
        # The other models are quantised again, since the whole set shares one size limit.
        refitted = [trainer for trainer in learner.trainers if trainer.name in learner.starts]
        logistic = fitted | learner.fit_some(refitted, generation)
        is_faithful = all(
            _divergence(trainer, fitted, logistic, _sample(own)) < FAITHFUL
            for trainer, own in replayed.items()
            if own
        )
        # A match cannot show that a bot which must be unpredictable is now easier to exploit.
        if is_faithful or (is_greedy and self._gain(learner, logistic, fitted).low > -TOLERANCE):
            return logistic
        learner.starts = networks
        return fitted

    def favours_greed(self, gain: Estimate) -> bool:
        """Greed must show a gain, unless the clock leaves too few games to show the usual one."""
        error = (gain.high - gain.mean) / 2
        is_cut_short = self.allowance.seconds is not None and error > USUAL_GREED / 2
        return gain.mean > (-2 * error if self.was_greedy or is_cut_short else max(error, GREED))

    def _gain(
        self, learner: Learner, own: Mapping[str, Model], other: Mapping[str, Model]
    ) -> Estimate:
        """The lead of the set `own` over `other`, in standard deviations of a game's result."""
        bots = [TrainedBot(learner.trainers, ModelSet(None, each)) for each in (own, other)]
        return compare(
            self.game, self.setup, bots[0], bots[1], self.allowance, "selection", self.workers
        ).effect


def _sample(steps: StepTable) -> StepTable:
    return steps.take(np.arange(0, len(steps), len(steps) // SAMPLED_STEPS + 1))


def _divergence(
    trainer: Trainer, own: Mapping[str, Model], other: Mapping[str, Model], steps: StepTable
) -> float:
    """The KL divergence between two sets' policies. It is 0 unless both are `EncodedModel`s: an
    author's own `fit` gives the same model in both sets."""
    first, second = own.get(trainer.name), other.get(trainer.name)
    if isinstance(first, EncodedModel) and isinstance(second, EncodedModel):
        return divergence(trainer, first, second, steps)
    return 0
