"""Proximal policy optimisation (Schulman et al., 2017), of a policy that may look one move ahead.

The policy proposes a few options, the rules give each one's afterstate, and the value model scores
those. The move is drawn from softmax(logit + β × advantage). β is an output of the policy, so the
bot learns how far to trust its look-ahead. In a game that cannot be copied this is plain PPO.

The author's rule bots, if any, advise: a cross entropy to their moves fades as games are played.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from math import inf
from typing import NamedTuple

import numpy as np

from botsys.bots.trained import route
from botsys.decisions.picks import Picks, Topic
from botsys.engine.bot import Bot, uniform
from botsys.engine.lookahead import OVER
from botsys.engine.luck import own_keys
from botsys.learning.actor import ActorTrainer
from botsys.learning.adam import Adam
from botsys.learning.new_models import recast
from botsys.learning.optimisers import shuffled
from botsys.learning.trainer import Trainer
from botsys.learning.value import VALUE_TRAINER
from botsys.models.encoded import EncodedModel
from botsys.models.model import softmax
from botsys.models.network import Network
from botsys.search.critic import Critic, afterstate_features
from botsys.search.proposals import Breadth, afterstate_advantages
from botsys.steps.table import StepTable
from botsys.support.arrays import Floats
from botsys.training.algorithms.base import Algorithm, Diagnostics, standardised
from botsys.training.algorithms.experience import Experience, Explorer, RolloutBuffer
from botsys.training.algorithms.ppo_loss import Objective
from botsys.training.recorder import Taken

PROPOSALS = Breadth(options=6, reach=8.0)
MATCH_STEPS = 3000
"""The steps in a match, and so in one update. A match that looks ahead has half as many."""
PASSES = 2
WARM_UP = 0.15
"""The first share of a run, in which few matches look ahead. A value model that has seen little
would lead play astray, and matches without look-ahead are several times as quick."""
LEAST_LOOKING = 0.1
"""The share of matches that look ahead during the warm-up, and the least share after it."""
IDLE, DECISIVE = 0.22, 0.32
"""As `look_ahead_effect` rises from the first to the second, the share of matches that look ahead
rises from none to all. That effect is the share of moves that looking ahead changes."""
ADVICE_GAMES = 4
"""A rule bot's advice is a prior that counts as this many games for each pick in a random game: the
longer a game, the less its result says about any one move."""
LEAST_ADVICE = 0.005
"""The advice has a weight of 1 at first. Below this weight the rule bots are no longer asked."""
SCALE_MEMORY = 0.9
"""The decay of the moving average that gives an actor's `afterstate_scale`."""


class Tuning(NamedTuple):
    first_entropy: float
    last_entropy: float
    """The entropy coefficient decays from the first to the last. Advantages are standardised."""
    rate_scale: float
    trace_decay: float


TUNINGS = {"mlp": Tuning(0.03, 0.003, 1, 0.7), "logistic": Tuning(0.4, 0.15, 1.5, 0.3)}
"""By the policy's family. A pattern learns only where it is met, so its play must stay varied."""


@dataclass(eq=False)
class PolicyExplorer(Explorer):
    looks_ahead: bool
    adviser: Bot | None

    @property
    def cost(self) -> str:
        return f"looks ahead: {self.looks_ahead}"

    def actor_for(self, topic: Topic) -> ActorTrainer | None:
        plain = route(self.trainers, topic)
        actors = (each for each in self.trainers if isinstance(each, ActorTrainer))
        return next((actor for actor in actors if actor.plain is plain), None)

    def takes_whole_answers(self, topic: Topic) -> bool:
        if self.teacher:
            return self.teacher.takes_whole_answers(topic)
        return topic.kind == "subset" and bool(self.game.look_ahead and self.actor_for(topic))

    def probabilities(self, picks: Picks) -> Floats:
        self._advantages, actor = None, self.actor_for(picks.topic)
        if self.teacher:
            return self.teacher.probabilities(picks)
        if not (actor and (model := self.models.get(actor.name))):
            return uniform(picks)
        logits, trusts = actor.logits(model, picks)
        if not (self.looks_ahead and (look := self.game.look_ahead) and picks.origin):
            return softmax(logits, picks.legal, 1)
        assert isinstance(model, Network)
        # The top k of logit + Gumbel noise are a sample without replacement (Kool et al., 2019).
        noise = np.random.default_rng(own_keys(picks.origin)[0]).gumbel(size=logits.shape)
        critic = Critic(self.game, self.value, self.models[VALUE_TRAINER])
        gains = afterstate_advantages(look, critic, picks.origin, logits + noise, PROPOSALS)
        self._advantages = gains
        return softmax(
            logits + trusts[:, None] * gains / model.afterstate_scale, ~np.isnan(gains), 1
        )

    def record(self, rollout: RolloutBuffer, trainer: Trainer, taken: Taken) -> None:
        topic, states = taken.picks.topic, self.states_of(taken.picks)
        actor, is_whole = self.actor_for(topic), self.takes_whole_answers(topic)
        (rollout.log_whole_subsets if is_whole else rollout.log)(trainer, taken)
        if actor and is_whole == actor.takes_whole_answers:
            rollout.add_decisions(actor, taken._replace(playouts=self._advantages), states)
            if self.adviser:
                legal = np.broadcast_to(taken.picks.legal, taken.chances.shape)
                rollout.advice[actor.name].append(self.adviser.advice(taken.picks)[legal])
        if self.looks_ahead and self.game.players[-1] > 1:
            self._record_afterstates(rollout, taken)

    def logs(self, trainer: Trainer) -> bool:
        return super().logs(trainer) or bool(self.game.look_ahead)

    def _record_afterstates(self, rollout: RolloutBuffer, taken: Taken) -> None:
        """Record the afterstates of the moves that were played, for the value model.

        If the same seat moves again, its afterstate is recorded with that decision instead.
        """
        look, origin = self.game.look_ahead, taken.picks.origin
        assert look and origin
        positions, luck = look.positions(origin.states[origin.rows]), origin.luck[origin.rows]
        afterstates = look.afterstates(positions, luck.tolist(), taken.choices[:, None].tolist())
        if (kept := (afterstates.movers != OVER) & (afterstates.movers != afterstates.seats)).any():
            own = type(afterstates)(
                [*compress(afterstates.positions, kept)], *(each[kept] for each in afterstates[1:])
            )
            states = afterstate_features(look, self.value, self.valuation, own)
            rollout.add_positions(states, taken.games[kept], taken.seats[kept])


class Ppo(Algorithm):
    averaging = 10

    @property
    def trace_decay(self) -> float:
        return TUNINGS[self.plan.policy_family].trace_decay

    def describe(self) -> list[str]:
        looking = (
            f"It looks ahead: the policy proposes up to {PROPOSALS.options} options, and learns "
            "how far to trust the values of their afterstates."
            if self.game.look_ahead
            else "It does not look ahead, since the game has neither `perfect_information` nor "
            "`resample`."
        )
        advised = " It first follows the advice of your rule bots." * bool(self._advisers)
        return [f"Algorithm: PPO, a policy gradient, by self-play.{advised}", looking]

    def explorer(self, progress_remaining: float, teacher: Bot | None) -> Explorer:
        numbers, models = self.progress.numbers, dict(self.progress.models)
        share = (numbers.get("look_ahead_effect", 0) - IDLE) / (DECISIVE - IDLE)
        is_warm = progress_remaining < 1 - WARM_UP
        due = numbers.get("looks due", 0) + float(np.clip(share * is_warm, LEAST_LOOKING, 1))
        numbers["looks due"] = due % 1
        looks = bool(self.game.look_ahead) and (due >= 1 or not models or teacher is not None)
        shared = self.game, self.trainers, models, self.plan.valuation, teacher
        advisers = self._advisers if models else ()
        adviser = advisers[int(numbers.get("updates", 0)) % len(advisers)] if advisers else None
        return PolicyExplorer(*shared, looks, adviser)

    @property
    def _advisers(self) -> Sequence[Bot]:
        return self.advisers if self._advice_weight > LEAST_ADVICE else ()

    @property
    def _advice_weight(self) -> float:
        numbers = self.progress.numbers
        games = inf if "inherited" in numbers else numbers.get("games", 0)
        prior = ADVICE_GAMES * self.plan.game_length
        return prior / (prior + games)

    def match_steps(self, explorer: Explorer) -> int:
        assert isinstance(explorer, PolicyExplorer)
        return MATCH_STEPS // (1 + explorer.looks_ahead)

    def learn(
        self, experience: Experience, progress_remaining: float, rng: np.random.Generator
    ) -> Diagnostics:
        scale, critic = self.rate_scale(progress_remaining), self.optimiser(VALUE_TRAINER)
        positions = experience.tables[VALUE_TRAINER]
        errors, diagnostics = self.learn_values(critic, positions, PASSES, scale, rng)
        self.keep(critic)

        advantages, totals = standardised(errors), defaultdict[str, float](float)
        first, last, rate_scale, _ = TUNINGS[self.plan.policy_family]
        entropy, numbers = last * (first / last) ** progress_remaining, self.progress.numbers
        for actor in self._actors():
            if steps := experience.tables.get(actor.name):
                own = advantages[experience.positions[actor.name]]
                optimiser = self.optimiser(actor.name)
                gap = optimiser.model.afterstate_scale if isinstance(optimiser, Adam) else 1
                key = f"log trust of {actor.name}"
                loss = Objective(steps, own, gap, entropy, totals, numbers.get(key, 0))
                if actor.name in experience.advice:
                    loss.advise(self._advice_weight * experience.advice[actor.name])
                order = shuffled(len(steps), PASSES * len(steps), rng)
                terms, options = actor.terms_for(optimiser.model, steps.state), loss.choices.options
                optimiser.minimise(*terms, options, loss.gradient, order, scale * rate_scale)
                numbers[key] = loss.log_trust
                if isinstance(optimiser, Adam):
                    optimiser.model = _rescaled(optimiser.model, steps)
                self.keep(optimiser)
        numbers["games"] = numbers.get("games", 0) + experience.played.games
        count = totals.pop("steps", 1)
        diagnostics |= {name: total / count for name, total in totals.items()}
        if "look_ahead_effect" in diagnostics:
            numbers["look_ahead_effect"] = diagnostics["look_ahead_effect"]
        return diagnostics

    def averaged(self) -> dict[str, EncodedModel]:
        """A decision's own policy starts from the actor's logits, if it has the same options."""
        models = super().averaged()
        for actor in self._actors():
            if actor.name in models and not actor.takes_whole_answers:
                models[actor.plain.name] = recast(models[actor.name], actor.plain)
            if not self.game.look_ahead:
                models.pop(actor.name, None)
        return models

    def _actors(self) -> list[ActorTrainer]:
        return [each for each in self.trainers if isinstance(each, ActorTrainer)]


def _rescaled(model: Network, steps: StepTable) -> Network:
    """The model, with `afterstate_scale` moved toward the root mean square of these advantages."""
    tried = steps.playouts[~np.isnan(steps.playouts)]
    if not tried.any():
        return model
    size, before = float(np.sqrt(np.mean(tried**2))), model.afterstate_scale
    is_first = before == Network.afterstate_scale
    return replace(
        model, afterstate_scale=size if is_first else size + SCALE_MEMORY * (before - size)
    )
