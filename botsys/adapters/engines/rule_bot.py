"""A rule bot that runs in its game's engine, and is asked in batches."""

from collections.abc import Sequence

from botsys.adapters.engines.answers import JsonChoice
from botsys.adapters.engines.session import ask_each
from botsys.adapters.plain.position import Position
from botsys.adapters.plain.rule_bot import RuleBot
from botsys.decisions.kinds import Chosen
from botsys.support.errors import BotsysError


class EngineBot(RuleBot):
    """One of an engine's own strategies."""

    def __init__(self, strategy: str) -> None:
        self.strategy = strategy

    def plans(self, positions: Sequence[Position], keys: Sequence[int]) -> list[Chosen]:
        pairs = zip(positions, keys, strict=True)
        calls = [(each.state, self.strategy, str(key)) for each, key in pairs]
        return [*map(self._picks_of, positions, ask_each("choose", "action", calls))]

    def _picks_of(self, position: Position, action: object) -> Chosen:
        decision = position.decision
        try:
            if type(decision) is not JsonChoice:
                chosen: Chosen = decision.choices_for(action)
                return chosen
            if type(action) is int and 0 <= action < len(decision.moves):
                return (action,)
            raise BotsysError(f"{action!r} is not the index of a move of {decision.name!r}")
        except BotsysError as error:
            raise BotsysError(f"the rule bot {self.strategy!r}: {error}") from error
