"""How bots read a PlainGame: its encoders, and a trainer for each decision that has none."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from botsys.adapters.plain.authored import AuthoredRules, defines
from botsys.adapters.plain.isolation import Isolation, watched
from botsys.adapters.plain.survey import FEWEST_GAMES, Met, Survey
from botsys.decisions.picks import Topic
from botsys.encoder.choices import MoveEncoder
from botsys.encoder.explanation import Reading, explain_moves, explain_view
from botsys.encoder.seats import Path, fields_by_seat, seat_numbers
from botsys.encoder.views import ViewEncoder
from botsys.engine.spec import GameSpec
from botsys.learning.kinds import BASES
from botsys.learning.trainer import Trainer

GLANCE, THOROUGH = 400, 4000
"""How many picks to sample. GLANCE is enough if the author wrote all features and trainers."""
MOST_NAMES = 24
"""A kind of decision with more names than this ("pay 3", "pay 4", ...) gets a single trainer."""
_TAKEN = {"positionvaluetrainer", "curriculumpicktrainer"}


class DefaultTrainer(NamedTuple):
    """A factory of the trainer for a decision for which the author wrote none."""

    name: str
    kind: str
    attributes: dict[str, Any]
    moves: MoveEncoder | None

    def __call__(self, game: GameSpec) -> Trainer:
        trainer = object.__new__(BASES[self.kind])
        vars(trainer).update(self.attributes)
        BASES[self.kind].__init__(trainer, game)
        trainer.name = self.name
        return trainer


@dataclass(frozen=True)
class GameReading:
    view: ViewEncoder
    trainers: Sequence[DefaultTrainer]
    isolation: Isolation
    by_seat: set[Path]
    seat_numbers: set[Path]

    def explain(self) -> Iterator[Reading]:
        yield from explain_view(self.view)
        for trainer in self.trainers:
            if trainer.moves:
                yield from explain_moves(trainer.attributes["decision"] or "any", trainer.moves)


def read_game(
    rules: AuthoredRules[Any],
    sizes: Sequence[int],
    declared: Callable[[ViewEncoder], list[Trainer]],
    *,
    is_made: bool,
) -> GameReading:
    """`declared` makes the author's trainers. `is_made` says that there are some."""
    survey, is_state = Survey(rules, sizes), not defines(rules, "observe")

    def fit() -> tuple[ViewEncoder, set[Path], list[Trainer]]:
        by_seat = {*fields_by_seat(survey.probes)}
        view = ViewEncoder.fit(survey.views, by_seat, is_state=is_state, is_made=is_made)
        return view, by_seat, declared(view)

    with watched() as reached:
        if is_made:
            survey.play(GLANCE, 2 * len(sizes))
            view, by_seat, trainers = fit()
            if view.is_flat and not _untaken(survey, trainers):
                return GameReading(view, (), reached(), by_seat, {*seat_numbers(survey.probes)})
        survey.play(THOROUGH, FEWEST_GAMES)
        isolation = reached()
    view, by_seat, trainers = fit()
    defaults, names = [], _TAKEN | {trainer.name.lower() for trainer in trainers}
    for (decision, kind), own in sorted(_untaken(survey, trainers).items(), key=str):
        name = _trainer_name(decision or kind, names)
        defaults.append(_default_trainer(name, decision, kind, own, by_seat))
        names.add(name.lower())
    return GameReading(view, defaults, isolation, by_seat, {*seat_numbers(survey.probes)})


def _untaken(
    survey: Survey, trainers: Sequence[Trainer]
) -> dict[tuple[str | None, str], list[Met]]:
    """The decisions that no trainer applies to, by their name and their kind."""
    playing = [trainer for trainer in trainers if trainer.model_set == "bot"]
    topics: list[Topic] = [t for t in survey.met if not any(own.applies_to(t) for own in playing)]
    groups = defaultdict[tuple[str | None, str], list[Met]](list)
    names = defaultdict[str, set[str]](set)
    for topic in topics:
        names[topic.kind].add(topic.name)
    for topic in topics:
        name = topic.name if len(names[topic.kind]) <= MOST_NAMES else None
        groups[name, topic.kind].append(survey.met[topic])
    return groups


def _trainer_name(decision: str, taken: set[str]) -> str:
    """A trainer name not in `taken`, ignoring case, since it is used in file names."""
    stem = re.sub(r"[\W_]", "", decision.title())[:40]
    names = (f"{stem}{number or ''}Trainer" for number in (0, *range(2, len(taken) + 3)))
    return next(name for name in names if name.lower() not in taken)


def _default_trainer(
    name: str, decision: str | None, kind: str, met: Sequence[Met], by_seat: set[Path]
) -> DefaultTrainer:
    attributes: dict[str, Any] = {"decision": decision}
    attributes["options"] = tuple(sorted({option for each in met for option in each.options}))
    for field in "candidate", "item", "slot":
        width = max(each.widths.get(f"{field}s", 0) for each in met)
        attributes[f"{field}_features"] = tuple(f"feature {at}" for at in range(width))
    if kind != "choice":
        return DefaultTrainer(name, kind, attributes, None)
    samples = {key: move for each in met for key, move in each.moves.items()}
    offers = [offer for each in met for offer in each.offers]
    moves = MoveEncoder.fit([*samples.values()], offers, by_seat)
    attributes |= {"options": tuple(moves.named), "move_features": moves.features}
    return DefaultTrainer(name, kind, attributes, moves)
