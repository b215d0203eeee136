"""TD(λ) on afterstates, as in TD-Gammon (Tesauro, 1995).

Where the rules show exactly what each option leads to, no policy is needed: the bot takes the
option whose afterstate has the best value. On a small board a policy also learns to imitate that,
for requests that carry no state, since its patterns need more steps than the logs hold.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from botsys.bots.instant import Weighed
from botsys.decisions.picks import Picks
from botsys.engine.bot import Bot, explored
from botsys.learning.imitation import imitate_once
from botsys.learning.optimisers import shuffled
from botsys.learning.trainer import Trainer
from botsys.learning.value import VALUE_TRAINER, chains_of
from botsys.models.model import softmax
from botsys.search.critic import Critic, afterstate_features
from botsys.steps.table import StepTable
from botsys.support.arrays import Floats, Ints
from botsys.training.algorithms.base import Algorithm, Diagnostics
from botsys.training.algorithms.experience import Experience, Explorer, RolloutBuffer
from botsys.training.algorithms.symmetry import symmetries_of
from botsys.training.recorder import Taken

MOST_EPSILON = 0.12
"""The highest chance of a random move."""
RANDOM_MOVES = 4
"""In a long game ε is lowered, so that a game has about this many random moves."""
DUEL_TEMPERATURE = 0.08
"""A duel without luck samples moves from a softmax of their values, at this temperature. Two greedy
rivals could settle for good on a poor opening. With luck, the dice explore."""
DUEL_EPSILON = 0.25
"""The factor on ε in a duel."""
SOFTNESS = 0.6
"""The temperature of a policy's labels, in standard deviations of a pick's values."""
TAUGHT_GAMES, TAUGHT_RATE = 8, 3
"""A policy of patterns imitates one game in this many, at this factor on the learning rate."""
ROAMING_RATE = 0.6
"""The least share of the learning rate for a pattern model in a duel. Adagrad already shrinks its
steps, and the published average is stronger if play keeps moving between openings."""
MATCH_STEPS = {"logistic": 4000, "mlp": 1000}
"""The steps in a match, by the value model's family. A network's games are slow, so it updates more
often, to get more from each."""
STEPS_AT_ONCE = 2048
"""Returns are worked out again from the newest weights this often, so that a reward travels far."""
FEWEST_PASSES = 3
"""The fewest epochs of a network over a match's steps."""
MOST_PASSES = 6
"""The most such epochs."""
OPTIONS_A_PASS = 4
"""Within those bounds, a network gets one epoch for every this many options in an average pick: an
epoch costs about as much as trying that many options did."""
FEWEST_AFTERSTATES = 150
"""A match should have games enough to value this many afterstates in each call of the model."""
TRACES_A_GAME = 16
"""In a long game a network's λ rises, until its horizon 1 / (1 - λ) is game length / this."""
MOST_TRACE_DECAY = 0.9
"""The cap on that λ."""


@dataclass(eq=False)
class ValueExplorer(Explorer):
    epsilon: float
    temperature: float
    teaches_policy: bool

    def probabilities(self, picks: Picks) -> Floats:
        look = self.game.look_ahead
        assert look and picks.origin
        afterstates = look.afterstates(*look.determinized(picks.origin))
        if model := self.models.get(VALUE_TRAINER):
            values, states = Critic(self.game, self.value, model).rate(look, afterstates)
        else:
            states = afterstate_features(look, self.value, self.valuation, afterstates)
            values = np.zeros(len(states))
        self._weighed = Weighed.of(picks, afterstates, values, states)
        if self.teacher:
            self._labels = chances = self.teacher.probabilities(picks)
        else:
            self._labels = _soft_labels(self._weighed.values)
            chances = softmax(self._weighed.values.copy(), picks.legal, self.temperature)
        return explored(chances, picks, self.epsilon)

    def record(self, rollout: RolloutBuffer, trainer: Trainer, taken: Taken) -> None:
        """Keep the chosen afterstates for the value model, and log soft labels for the policy."""
        values, rows, states, ends = self._weighed
        chosen, best = (np.arange(len(values)), taken.choices), values.max(axis=1)
        forgone = np.where(values[chosen] < best, best, np.nan)
        live = ~ends[rows[chosen]]  # The end of a game has no features, and its reward says all.
        afterstates = states[rows[chosen][live]]
        rollout.add_positions(afterstates, taken.games[live], taken.seats[live], forgone[live])
        labelled = taken._replace(chances=self._labels, values=best)
        rollout.log(trainer, labelled)
        if self.teaches_policy and len(which := np.flatnonzero(taken.games % TAUGHT_GAMES == 0)):
            rollout.add(trainer, labelled.among(which))


def _soft_labels(values: Floats) -> Floats:
    """A softmax of the values, which teaches more than the best option (Hinton et al., 2015)."""
    is_legal = np.isfinite(values)
    spread = np.where(is_legal, values, 0).std(axis=1, where=is_legal).mean()
    return softmax(values.copy(), is_legal, SOFTNESS * float(spread))


class TdLambda(Algorithm):
    averaging = 3.0

    @property
    def trace_decay(self) -> float:
        by_length = 1 - TRACES_A_GAME / self.plan.game_length if self._is_network else 0
        return min(max(by_length, 0.7), MOST_TRACE_DECAY)

    @property
    def fewest_games(self) -> int:
        return min(math.ceil(FEWEST_AFTERSTATES / self.plan.breadth), super().fewest_games)

    @property
    def _is_network(self) -> bool:
        return self.plan.value_family == "mlp"

    def describe(self) -> list[str]:
        return [
            "Algorithm: TD(λ), which learns the value of positions by self-play.",
            "It looks ahead at every option, since the rules show exactly what each leads to.",
        ]

    def explorer(self, progress_remaining: float, teacher: Bot | None) -> Explorer:
        length = self.progress.numbers.get("game length", self.plan.game_length)
        epsilon, temperature = min(MOST_EPSILON, RANDOM_MOVES / length), 0.0
        if self.plan.valuation.is_duel and not teacher:
            has_luck = self.plan.valuation.search != "minimax"
            epsilon, temperature = DUEL_EPSILON * epsilon, 0 if has_luck else DUEL_TEMPERATURE
        shared = self.game, self.trainers, dict(self.progress.models), self.plan.valuation, teacher
        return ValueExplorer(*shared, epsilon, temperature, self.plan.policy_family == "logistic")

    def match_steps(self, explorer: Explorer) -> int:
        return MATCH_STEPS[self.plan.value_family]

    def learn(
        self, experience: Experience, progress_remaining: float, rng: np.random.Generator
    ) -> Diagnostics:
        is_roaming = self.plan.valuation.is_duel and not self._is_network
        scale = self.rate_scale(max(progress_remaining, ROAMING_RATE * is_roaming))
        optimiser = self.optimiser(VALUE_TRAINER)
        positions = self.turned(experience.tables[VALUE_TRAINER])
        passes = int(np.clip(round(self.plan.breadth / OPTIONS_A_PASS), FEWEST_PASSES, MOST_PASSES))
        passes, found = passes if self._is_network else 1, list[Diagnostics]()
        for part in self._whole_chains(positions, rng):
            found.append(self.learn_values(optimiser, part, passes, scale, rng)[1])
        self.keep(optimiser)
        for trainer in self.trainers:
            if trainer is not self.value and (steps := experience.tables.get(trainer.name)):
                policy, order = self.optimiser(trainer.name), shuffled(len(steps), len(steps), rng)
                rate = TAUGHT_RATE * self.rate_scale(progress_remaining)
                imitate_once(trainer, policy, steps, order, rate)
                self.keep(policy)
        return {name: float(np.mean([each[name] for each in found])) for name in found[0]}

    @cached_property
    def symmetries(self) -> Ints:
        """The feature permutations that mirror or turn the board and leave the game the same."""
        if self.plan.valuation.search != "minimax":
            return np.arange(len(self.game.features))[None]
        return symmetries_of(self.game, self.game.setup())

    def turned(self, positions: StepTable) -> StepTable:
        """Augment the data: of n symmetries, position i gets the one numbered i % n."""
        state, (count, width) = positions.state.copy(), self.symmetries.shape
        for turn, order in enumerate(self.symmetries[1:], 1):
            state[turn::count, :width] = state[turn::count, order]
        return replace(positions, state=state)

    def _whole_chains(self, steps: StepTable, rng: np.random.Generator) -> list[StepTable]:
        """Shuffle whole trajectories, and group them into parts of about STEPS_AT_ONCE steps."""
        chains = chains_of(steps, self.plan.valuation)
        places = shuffled(chains.max() + 1, chains.max() + 1, rng)[chains]
        order = np.argsort(places, kind="stable")
        starts = np.searchsorted(places[order], places[order][::STEPS_AT_ONCE])
        return [steps.take(order[a:b]) for a, b in pairwise([*np.unique(starts), len(steps)])]
