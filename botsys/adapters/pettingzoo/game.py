"""An environment as a PlainGame. It is never copied in play, so its bots do not look ahead."""

import logging
import random
import uuid
from collections import deque
from collections.abc import Mapping, Sequence
from functools import cache, cached_property, lru_cache
from typing import Annotated, Any, Self

import numpy as np
import pydantic
from pettingzoo import AECEnv
from typing_extensions import TypedDict

from botsys.adapters.pettingzoo.episodes import AgentCycle, Episode, SoloEpisode
from botsys.adapters.pettingzoo.observations import MASK
from botsys.adapters.pettingzoo.roles import Roles
from botsys.adapters.pettingzoo.sources import Source
from botsys.adapters.plain import house_rules
from botsys.adapters.plain.game import PlainGame
from botsys.adapters.plain.isolation import Isolation
from botsys.decisions.kinds import Decision, MultipleChoice
from botsys.encoder.data import plain
from botsys.engine.play import random_games
from botsys.engine.request import OwnState
from botsys.engine.rules import MAX_MOVES, Picker
from botsys.engine.teams import partners_in
from botsys.learning.kinds import MultipleChoiceTrainer
from botsys.support.arrays import Floats
from botsys.support.errors import BotsysError

OUTCOMES = -1, 0, 0.5, 1
"""The returns that say only who won."""
MOST_IDLE = 2048

logger = logging.getLogger(__name__)


class MoveTrainer(MultipleChoiceTrainer):
    def __init__(self, game: "Environment") -> None:
        self.options = game.roles.action_names
        super().__init__(game)


@pydantic.with_config(pydantic.ConfigDict(extra="forbid"))
class ObservationState(TypedDict):
    observation: Annotated[Any, pydantic.Field(description="As the environment gives it")]


class Environment(PlainGame[Episode]):
    trainers = (MoveTrainer,)

    def __init__(self, source: Source, changes: Mapping[str, Any] | None = None) -> None:
        """`changes` are the keywords that are not to have their defaults."""
        self._source, self._changes, self._identity = source, dict(changes or {}), uuid.uuid4()
        self.name = source.name
        self.constructor_rules = {**source.keywords, **self._changes}
        self._unusual_rules = {k: house_rules.as_json(v) for k, v in self._changes.items()}
        env = self._new_env()
        self._episode = AgentCycle if isinstance(env, AECEnv) else SoloEpisode
        try:
            self.roles = Roles(env)
        except BotsysError as error:
            raise BotsysError(f"cannot play {self.name}: {error}") from error
        self._roles = self.roles.by_seat
        self.players = range(len(self._roles), len(self._roles) + 1)
        spec = getattr(env, "spec", None)
        if getattr(spec, "max_episode_steps", None) or getattr(env.unwrapped, "max_cycles", None):
            self.most_picks = MAX_MOVES  # Good play may last far longer than random play does.

    def deal(self, loadouts: Sequence[Mapping[str, Any]], rng: random.Random) -> Episode:
        try:
            env = _idle_envs(self._identity).pop()
        except IndexError:
            env = self._new_env()
        return self._episode(env, rng.getrandbits(31))

    def decision(self, state: Episode) -> tuple[int, Decision] | None:
        if state.seat is None:
            return None
        return state.seat, MultipleChoice("move", self._roles[state.seat].actions.legal(state.mask))

    def apply(self, state: Episode, action: str, rng: random.Random) -> None:
        assert state.seat is not None
        state.step(self._roles[state.seat].actions.action(action))
        if state.seat is None:
            _idle_envs(self._identity).append(state.release())

    def score(self, state: Episode, seat: int) -> float:
        return state.returns[seat]

    def observe(self, state: Episode, seat: int) -> dict[str, Any]:
        return self.roles.view(seat, state.observation(seat))

    def show(self, state: Episode, seat: int) -> str:
        role, lines = self._roles[seat], [f"return so far: {state.returns[seat]:g}"]
        if (observation := state.observation(seat)) is not None:
            own = role.observation_in(observation)
            lines += [each.in_words(own) for each in role.fields]
        return "\n".join(lines)

    @cached_property
    def goal(self) -> str:  # type: ignore[override]
        """To "win" if returns say only who won, and otherwise to "score"."""
        returns = self._random_returns
        is_contest = np.ptp(returns, axis=1).any() and not (returns == 1).all(axis=1).any()
        return "win" if is_contest and np.isin(returns, OUTCOMES).all() else "score"

    @cached_property
    def teams(self) -> Sequence[Sequence[int]]:  # type: ignore[override]
        return partners_in(self._random_returns) if len(self._roles) > 3 else ()

    def action_for(self, state: Any, pick: Picker, players: int | None = None) -> Any:
        episode = state if isinstance(state, Episode) else self.from_json(state)
        name = super().action_for(episode, pick, players)
        return self._roles[episode.seat or 0].actions.action(name)

    def from_json(self, data: Any) -> Episode:
        """From an observation, which may have `action_mask` and `agent` beside it."""
        extras = data if isinstance(data, Mapping) else {}
        role, mask = self.roles.of(data, extras.get("agent")), extras.get(MASK)
        if mask is None and role.has_key(MASK):
            raise BotsysError(f"the observation lacks its {MASK!r}")
        if mask is None and self._has_masks:
            _warn_of_mask(self.name)
        return Episode(len(self._roles), role.seat, data, mask)

    @property
    def own_state(self) -> OwnState:  # type: ignore[override]
        return OwnState("observation", ObservationState, self.from_json, lambda _, a: plain(a))

    def _remade(self, rules: Mapping[str, Any]) -> Self:
        usual, asked = self._source.keywords, self._changes | dict(rules)
        return type(self)(self._source, {k: v for k, v in asked.items() if v != usual[k]})

    def _new_env(self) -> Any:
        """Make an environment in isolation, so that its constructor's draws affect no game."""
        try:
            return Isolation(True, True, True).call(0, lambda: self._source.make(**self._changes))
        except (TypeError, ValueError, LookupError, AssertionError) as error:
            if not self._changes:
                raise
            raise BotsysError(f"cannot make {self.name} with {self._changes}: {error}") from error

    @cached_property
    def _has_masks(self) -> bool:
        return self.deal([], random.Random(0)).mask is not None

    @cached_property
    def _random_returns(self) -> Floats:
        if len(self._roles) == 1:
            return np.zeros((1, 1))
        return self.scores(random_games(self, self.setup())[0])


@lru_cache(maxsize=8)
def _idle_envs(identity: uuid.UUID) -> deque[Any]:
    """A game's spare environments, kept globally since each job gets a new copy of the game."""
    return deque(maxlen=MOST_IDLE)


@cache
def _warn_of_mask(game: str) -> None:
    logger.warning(
        f"{game} has its action mask in `info`. Without it a bot may take any action, so give "
        '{"observation": observation, "action_mask": info["action_mask"]}'
    )
