"""A trainer owns one kind of decision: when it applies, its log and its fit."""

import logging
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from botsys.decisions.picks import Picks, Topic
from botsys.engine.spec import GameSpec
from botsys.learning import imitation, tabular
from botsys.learning.advantages import with_rewards
from botsys.learning.feature_map import FeatureMap
from botsys.learning.new_models import new_network
from botsys.learning.options import FitOptions
from botsys.models.encoded import EncodedModel
from botsys.models.encoding_file import quantised
from botsys.models.model import Model
from botsys.steps.log import StepLog
from botsys.steps.names import Names
from botsys.steps.step import LearningStep
from botsys.steps.table import StepTable
from botsys.support.arrays import Floats
from botsys.support.errors import BotsysError

COMPANIONS = "look-ahead"
"""The `model_set` of the value model's trainer and the actors', which join any set in training."""

logger = logging.getLogger(__name__)


class Trainer(FeatureMap):
    game: str | None = None
    """The game that it serves, if it is found through an entry point; "*" for all of them."""
    model_set = "bot"
    decision: str | None = None
    phase: str | None = None
    phrase: str | None = None
    """A decision of the trainer's kind must match `decision`, `phase` and `phrase`, where set. The
    first is its name, and the last a part of its text, in any letter case."""

    earlier: Sequence[type["Trainer"]] = ()
    """Trainers with the features of earlier versions, which go on playing those models."""
    fewest_steps = 0
    """Fit on at least this many of each region's latest steps, however old they are."""
    damping: tuple[float, ...] = ()
    """For each region, how much of mirror descent's damping to apply, from 0 to 1. Empty means 1.

    Self-play cycles without damping where good play is mixed; other play is sharper without it.
    """

    def __init__(self, game: GameSpec) -> None:
        super().__init__(game)
        self.added_features = game.added_features
        self._earlier = [cls(game) for cls in self.earlier if cls is not type(self)]
        for trainer in self._earlier:
            trainer.name, trainer.model_set = self.name, self.model_set
            trainer.decision = trainer.decision or self.decision

    def fit(self, steps: StepTable, options: FitOptions) -> Model | None:
        """The model to publish, from logged steps. None if they teach nothing."""
        # Imported here, so that a server which only plays starts without scikit-learn.
        from botsys.learning import logistic, outcomes

        if options.method == "winners":
            return logistic.copy_winners(self, steps)
        if options.method == "imitation" and isinstance(start := options.start, EncodedModel):
            if tabular.is_table(start):
                return quantised(tabular.imitate(self, start, steps), options.most_bytes)
            return quantised(imitation.imitate(self, start, steps, options), options.most_bytes)
        has_playouts = not np.isnan(steps.playouts).all()
        if options.method == "imitation" or has_playouts:
            policy: Model
            if options.family == "mlp":
                policy = imitation.imitate(self, new_network(self, steps), steps, options)
            else:
                policy = logistic.imitate(self, steps)
            if options.method == "advantages":
                earned = with_rewards(steps, options.playouts)
                policy = self.partial_fit(earned, replace(options, start=policy))
            if isinstance(policy, EncodedModel):
                return quantised(policy, options.most_bytes)
            return policy
        if outcomes.are_all_wins(steps):
            return logistic.imitate(self, steps)
        if same := outcomes.one_class(steps):
            cause = f"one class only, every step has one {same}; --method imitation would copy them"
            logger.warning("%s is skipped: %s", self.name, cause)
            return None
        return outcomes.improve(self, logistic.imitate(self, steps), steps)

    def partial_fit(self, steps: StepTable, options: FitOptions) -> Model:
        """`options.start`, moved one step toward the options whose playouts scored higher."""
        from botsys.learning import logistic

        assert options.start
        if isinstance(options.start, EncodedModel):
            return imitation.mirror_step(self, options.start, steps, options)
        return logistic.improve(self, options.start, steps, options)

    def at_version(self, version: str) -> "Trainer":
        """The trainer of this name that has this version of the features, or else this one."""
        return next((each for each in self._earlier if each.full_version == version), self)

    def applies_to(self, topic: Topic) -> bool:
        return (
            topic.kind == self.kind
            and self.decision in (None, topic.name)
            and self.phase in (None, topic.phase)
            and (self.phrase or "").casefold() in topic.text.casefold()
        )

    def scores(self, model: Model, picks: Picks) -> Floats:
        if picks.candidates is not None:
            self.check_columns(picks.topic, picks.candidates.shape[2])
        return model.scores(*self.expand(picks.state), picks)

    def widths(self) -> tuple[int, ...]:
        """The lengths that an option's feature vector may have."""
        return (len(self.layout.columns),)

    def check_columns(self, topic: Topic, count: int) -> None:
        if count not in self.widths():
            raise BotsysError(
                f"the candidates of {topic.name!r} do not have the features that {self.name} "
                f"names: they make {count} columns, and it has {len(self.layout.columns)} "
                f"({', '.join(self.layout.columns)})"
            )

    def mismatch(self, model: Model) -> str | None:
        """Why this trainer cannot use the model, if it cannot."""
        if (model.game, model.trainer) != (self.game_slug, self.name):
            return f"it is {model.trainer}'s model for {model.game}"
        if model.feature_version != self.full_version:
            return f"its feature version is {model.feature_version}, not {self.full_version}"
        if model.layout != self.layout:
            return f"its features are not those that {self.name} has now"
        return None

    @property
    def names(self) -> Names:
        """The names of the features and columns in the steps that this trainer logs."""
        return Names(tuple(self.features), tuple(self.layout.columns))

    def log(self, folder: Path) -> StepLog:
        words = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "-", self.name).lower()
        return StepLog(folder / f"{self.game_slug}-{words}.jsonl")

    def parse(self, fields: Any) -> LearningStep:
        """A line of this trainer's log as a step, or ValueError."""
        step = LearningStep.parse(fields)
        if 0 < (missing := len(self.features) - len(step.state)) <= len(self.added_features):
            step.state += self.added_features[-missing:]
        if len(step.state) != len(self.features):
            raise ValueError(f"stateVector has {len(step.state)} numbers, not {len(self.features)}")
        if any(len(row) not in self.widths() for row in step.decision.candidates or ()):
            raise ValueError(f"each candidate must have {len(self.layout.columns)} numbers")
        return step

    def outdated(self, version: str) -> bool:
        """Whether steps that were logged at this feature version can no longer be used.

        A log holds the game's own features, so a new `expand` can still read it.
        """
        if self.kind not in (
            "yes-no",
            "multiple-choice",
            "choice",
        ):  # Logged candidates may have other columns in any new version.
            return version != self.full_version
        return version.partition(".")[0] != self.full_version.partition(".")[0]
