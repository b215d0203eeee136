"""An OpenSpiel game, with its trainer, its words and its table."""

from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from itertools import compress
from typing import Any

from botsys.adapters.openspiel.loading import in_full_view
from botsys.adapters.openspiel.presenter import SpielPresenter
from botsys.adapters.openspiel.rules import SpielRules
from botsys.adapters.openspiel.trainer import MoveTrainer, WideMoveTrainer
from botsys.adapters.openspiel.wording import seen_in_words
from botsys.support.arrays import Ints, Keys, States


class OpenSpiel(SpielRules):
    def __init__(self, spec: str = "") -> None:
        super().__init__(spec)
        self.trainers = (WideMoveTrainer if self.wide else MoveTrainer,)

    def __reduce__(self) -> tuple[Any, ...]:
        return _loaded, (self._spec,)

    def describe(self, states: States, seat: int, names: Sequence[str]) -> str:
        game = states["state"][0]
        view = seen_in_words(self.spiel, game, seat)
        picks = self.picks_of(states, seat)
        offered = compress(picks.options_of(0), picks.legal[0])
        meanings = dict(zip(offered, map(game.action_to_string, game.legal_actions()), strict=True))
        legend = (f"{n} is {said}" for n, said in meanings.items() if f"/{said}/" not in f"/{n}/")
        return f"{view.rstrip()}\n{', '.join(legend)}".rstrip()

    def narrate(
        self, states: States, choices: Ints, luck: Keys, names: Sequence[str]
    ) -> Iterable[str]:
        return self.narrate_secrets(states, choices, luck, names) * in_full_view(self.spiel)

    def narrate_secrets(
        self, states: States, choices: Ints, luck: Keys, names: Sequence[str]
    ) -> list[str]:
        game, seat = states["state"][0], states["seat"][0]
        action = self._look.action(game, choices[0, seat])
        return [f"  {names[seat]}: {game.action_to_string(action)}"]

    @cached_property
    def rules_text(self) -> str:
        return self.poker.rules if self.poker else ""

    @property
    def presenter(self) -> SpielPresenter:
        return SpielPresenter(self)


@cache
def _loaded(spec: str) -> OpenSpiel:
    """A worker makes each game once, and not for every job."""
    return OpenSpiel(spec)
