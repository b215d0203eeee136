"""A thin base trainer for each kind of decision. Each only says how an option is described."""

from botsys.decisions.kinds import Assignment, CandidateChoice, Subset
from botsys.decisions.ranges import INTEGER_COLUMNS
from botsys.encoder.data import told_apart
from botsys.engine.spec import GameSpec
from botsys.learning.trainer import Trainer


class YesNoTrainer(Trainer):
    """One logistic regression for the chance of yes; no scores 0."""

    kind = "yes-no"
    yes = "yes"
    """What the game calls saying yes."""

    def __init__(self, game: GameSpec) -> None:
        self.columns = (self.yes,)
        super().__init__(game)


class MultipleChoiceTrainer(Trainer):
    """Each option has weights of its own. One that is not listed scores 0."""

    kind = "multiple-choice"
    options: tuple[str, ...]

    def __init__(self, game: GameSpec) -> None:
        self.columns = tuple(self.options)
        super().__init__(game)


class ChoiceTrainer(Trainer):
    """Common moves get weights by name, and every move is also scored by its encoded features."""

    kind = "choice"
    options: tuple[str, ...]
    move_features: tuple[str, ...]

    def __init__(self, game: GameSpec) -> None:
        self.columns = told_apart([*self.options, *self.move_features])
        super().__init__(game)

    def widths(self) -> tuple[int, ...]:
        return (len(self.move_features),)


class IntegerTrainer(Trainer):
    """A number is described by its place in the range and by its size, so any range will do."""

    kind = "integer"
    columns = INTEGER_COLUMNS


class CandidateChoiceTrainer(Trainer):
    kind = "candidate"
    candidate_features: tuple[str, ...]

    def __init__(self, game: GameSpec) -> None:
        self.columns = CandidateChoice.columns(self.candidate_features)
        super().__init__(game)


class SubsetTrainer(Trainer):
    kind = "subset"
    candidate_features: tuple[str, ...]

    def __init__(self, game: GameSpec) -> None:
        self.columns = Subset.columns(self.candidate_features)
        super().__init__(game)


class AssignmentTrainer(Trainer):
    kind = "assignment"
    item_features: tuple[str, ...]
    slot_features: tuple[str, ...]

    def __init__(self, game: GameSpec) -> None:
        self.columns = Assignment.columns(self.item_features, self.slot_features)
        super().__init__(game)


BASES: dict[str, type[Trainer]] = {
    base.kind: base
    for base in (
        YesNoTrainer,
        MultipleChoiceTrainer,
        ChoiceTrainer,
        IntegerTrainer,
        CandidateChoiceTrainer,
        SubsetTrainer,
        AssignmentTrainer,
    )
}
