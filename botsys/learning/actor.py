"""The trainer of a policy that looks ahead."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from botsys.decisions.kinds import Subset
from botsys.decisions.picks import Picks
from botsys.decisions.subsets import WholeSubset
from botsys.engine.game import Game
from botsys.learning.adam import Adam, Minibatch
from botsys.learning.companion import Companion
from botsys.learning.imitation import annealed
from botsys.learning.losses import softmax_by_step, sum_by_step
from botsys.learning.optimisers import options_of
from botsys.learning.options import FitOptions
from botsys.models.encoded import EncodedModel, Options
from botsys.models.encoding_file import quantised
from botsys.models.model import Model
from botsys.models.network import Network
from botsys.steps.table import StepTable
from botsys.support.arrays import Bools, Floats

TRUST = "trust in look-ahead"
"""The column whose score is log β: how much the actor relies on its look-ahead in a position."""
LOG_TRUSTS = -5.0, 4.0
"""The range that log β is clipped to."""
BARE_SHARE = 0.3
"""The weight of a cross entropy that pulls the bare policy (the logits without look-ahead) toward
the probabilities that were played."""


class ActorTrainer(Companion):
    """A decision's trainer with one more column, whose score is log β.

    Its bot plays by softmax(logit + β × advantage), where the advantage is how much better the
    option's afterstate looks than those of the others that were tried.
    """

    suffix = "Actor"
    most_weights = 500_000

    @property
    def takes_whole_answers(self) -> bool:
        return (
            self.kind == "subset" and isinstance(self._game, Game) and bool(self._game.look_ahead)
        )

    def own_columns(self) -> Sequence[str]:
        columns = self.plain.layout.columns
        if self.takes_whole_answers:
            return TRUST, *WholeSubset.columns(columns[len(Subset.columns(())) :])
        return TRUST, *columns

    def widths(self) -> tuple[int, ...]:
        return (len(self.layout.columns) - 1,) if self.takes_whole_answers else self.plain.widths()

    def logits(self, model: EncodedModel, picks: Picks) -> tuple[Floats, Floats]:
        """The logits, (picks, options) with -inf for an illegal option, and each pick's β."""
        rows, places, named, features = picks.legal_options(self.layout.columns)
        options = Options(np.searchsorted(rows, np.arange(len(picks) + 1)), named, features)
        options, is_trust = with_trust(options)
        scores = model.option_scores(*self.terms_for(model, picks.state), options)
        logits = np.full((len(picks), picks.legal.shape[1]), -np.inf)
        logits[rows, places] = scores[~is_trust]
        return logits, np.exp(scores[is_trust].clip(*LOG_TRUSTS))

    def fit(self, steps: StepTable, options: FitOptions) -> Model | None:
        """Train `options.start` to give the logged probabilities from the logged advantages."""
        if not isinstance(options.start, Network):
            return None
        tried = steps.playouts[~np.isnan(steps.playouts)]
        scale = float(np.sqrt(np.mean(tried**2))) if tried.any() else 1.0
        adam = Adam(replace(options.start, afterstate_scale=scale))
        for part, rate in annealed(steps, options):
            choices, order = Choices(part, scale), np.arange(len(part))
            terms = self.terms_for(adam.model, part.state)
            adam.minimise(*terms, choices.options, choices.imitation_gradient, order, rate)
        return quantised(adam.model, options.most_bytes)


class Policy(NamedTuple):
    """An actor's output on a minibatch. All but `log_trusts` have a row for each option."""

    bare: Floats
    """The chances by the logits alone."""
    played: Floats
    """The chances with look-ahead, which are 0 for the options that were not tried."""
    lifts: Floats
    """β × advantage."""
    log_trusts: Floats
    """log β, one for each step."""


class Choices:
    """An actor's steps, with a row for TRUST ahead of each step's options.

    The steps' `playouts` hold each tried option's advantage, in the units of values. A step that
    has none was played without look-ahead.
    """

    def __init__(self, steps: StepTable, scale: float) -> None:
        self.options, self.is_trust = with_trust(options_of(steps))
        self.scale = scale
        self.advantages, self.played = np.full((2, len(self.is_trust)), [[np.nan], [0]])
        has_looked = sum_by_step(~np.isnan(steps.playouts), options_of(steps).bounds) > 0
        self.advantages[~self.is_trust] = np.where(
            has_looked[steps.owners], steps.playouts / scale, 0
        )
        self.played[~self.is_trust] = steps.probabilities

    def policy(self, batch: Minibatch, scores: Floats) -> Policy:
        log_trusts, advantages = scores[batch.bounds[:-1]], self.advantages[batch.options]
        trusts = np.exp(log_trusts.clip(*LOG_TRUSTS)).repeat(np.diff(batch.bounds))
        is_tried = ~np.isnan(advantages)
        lifts = np.where(is_tried, trusts * advantages, 0)
        bare = softmax_by_step(
            np.where(self.is_trust[batch.options], -np.inf, scores), batch.bounds
        )
        played = softmax_by_step(np.where(is_tried, scores + lifts, -np.inf), batch.bounds)
        return Policy(bare, played, lifts, log_trusts)

    def imitation_gradient(self, batch: Minibatch, scores: Floats) -> Floats:
        policy, labels = self.policy(batch, scores), self.played[batch.options]
        d_played = policy.played - labels
        gradient: Floats = d_played + BARE_SHARE * (policy.bare - labels)
        return gradient + trust_gradient(batch, policy, d_played)


def trust_gradient(batch: Minibatch, policy: Policy, d_played: Floats) -> Floats:
    """Backpropagate from logit + β × advantage (`d_played`) to log β, in the TRUST rows."""
    slopes, gradient = sum_by_step(d_played * policy.lifts, batch.bounds), np.zeros(len(d_played))
    lowest, highest = LOG_TRUSTS
    is_free = np.where(slopes > 0, policy.log_trusts > lowest, policy.log_trusts < highest)
    gradient[batch.bounds[:-1]] = slopes * is_free
    return gradient


def with_trust(options: Options) -> tuple[Options, Bools]:
    """Insert a dummy option that scores log β ahead of each pick's options, and mark those rows."""
    bounds = options.bounds + np.arange(len(options.bounds))
    is_trust = np.zeros(bounds[-1], np.bool_)
    is_trust[bounds[:-1]] = True
    named = np.zeros(bounds[-1], np.int64)
    features = np.zeros((bounds[-1], options.features.shape[1]))
    named[~is_trust], features[~is_trust] = options.named, options.features
    return Options(bounds, named, features), is_trust
