"""How bots use an engine: they look ahead in it, and ask its rule bots, in batches."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from botsys.adapters.engines.answers import JsonChoice
from botsys.adapters.engines.session import ask_each, session_of, without_collections
from botsys.decisions.kinds import Chosen
from botsys.decisions.picks import Origin
from botsys.engine.luck import own_keys
from botsys.games.plain.lookahead import PlainLookahead
from botsys.games.plain.position import Position
from botsys.games.plain.rule_bot import RuleBot
from botsys.support.errors import BotsysError

if TYPE_CHECKING:
    from botsys.adapters.engines.game import EngineGame


class EngineLookahead(PlainLookahead):
    _game: "EngineGame"
    holds_luck = False

    @without_collections()
    def imagined(self, origin: Origin) -> tuple[list[Position], list[int]]:
        """With the very seeds that a game in Python is dealt again by."""
        positions, keys = self.positions(origin.states[origin.rows]), own_keys(origin).tolist()
        for place, seat in enumerate(() if self.is_open else origin.seats.tolist()):
            self._rng.key = keys[place] + 1
            positions[place] = self.imagine(positions[place], seat, self._rng)
        return positions, keys

    @without_collections()
    def children(
        self, positions: Sequence[Position], options: Sequence[int], keys: Sequence[int]
    ) -> list[Position]:
        with_state = self._game.with_state
        children = [with_state(position, position.state.copy()) for position in positions]
        self._game.take_picks(children, options, keys)
        return children

    def cpu_seconds(self) -> float:
        return super().cpu_seconds() + session_of(self._game.launch).process.cpu_seconds()

    def advance(self, position: Position, option: int, key: int) -> bool:
        has_moved = super().advance(position, option, key)
        return has_moved and position.state.position().get("drew") is not False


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
