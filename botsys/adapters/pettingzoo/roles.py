"""What each agent of an environment sees, and may do."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from pettingzoo import AECEnv

from botsys.adapters.pettingzoo.actions import Actions
from botsys.adapters.pettingzoo.observations import Field, fields_of
from botsys.steps.step import MOST_SEATS
from botsys.support.arrays import Floats
from botsys.support.errors import BotsysError


class Role(NamedTuple):
    """Agents with the same spaces. They share a policy, since an observation names no agent."""

    seat: int
    """The seat of the first agent with this role."""
    actions: Actions
    space: Any
    fields: Sequence[Field]

    def has_key(self, key: str) -> bool:
        return isinstance(self.space, Mapping) and key in [*self.space]

    def observation_in(self, given: Any) -> Any:
        """The bare observation, which may have come in a dict with its action mask."""
        is_wrapped = isinstance(given, Mapping) and "observation" in given
        return given["observation"] if is_wrapped and not self.has_key("observation") else given

    def view(self, observation: Any) -> dict[str, Floats]:
        if observation is None:
            return {each.name: each.blank() for each in self.fields}
        own = self.observation_in(observation)
        return {each.name: each.features(each.value_in(own)) for each in self.fields}


class Roles:
    def __init__(self, env: Any) -> None:
        by_agent = _spaces_by_agent(env)
        self._agents, spaces = [*by_agent], [*by_agent.values()]
        distinct = {
            seat: Role(seat, Actions(actions), observations, fields_of(observations))
            for seat, (observations, actions) in enumerate(spaces)
            if spaces.index(spaces[seat]) == seat
        }
        self._distinct = [*distinct.values()]
        self.by_seat = [distinct[spaces.index(own)] for own in spaces]

    @property
    def action_names(self) -> tuple[str, ...]:
        return tuple({name: None for role in self._distinct for name in role.actions.names})

    def view(self, seat: int, observation: Any) -> dict[str, Any]:
        """If there are several roles, each has fields of its own, which are 0 for the others."""
        own = self.by_seat[seat]
        if len(self._distinct) == 1:
            return own.view(observation)
        view: dict[str, Any] = {}
        for role in self._distinct:
            agent, seen = self._agents[role.seat], role.view(observation if role is own else None)
            view |= {agent: role is own} | {f"{agent}.{name}": each for name, each in seen.items()}
        return view

    def of(self, observation: Any, agent: Any) -> Role:
        """The role of the named agent, or else the only role whose space fits the observation."""
        if observation is None:
            raise BotsysError("give the observation, not None")
        if len(self._distinct) == 1:
            return self._distinct[0]
        if str(agent) in self._agents:
            return self.by_seat[self._agents.index(str(agent))]
        fitting = list[Role]()
        for role in self._distinct:
            with suppress(BotsysError):
                role.view(observation)
                fitting.append(role)
        if len(fitting) != 1:
            raise BotsysError(
                "the observation does not show whose it is; give "
                f'{{"observation": ..., "agent": ...}}, with one of {", ".join(self._agents)}'
            )
        return fitting[0]


def _spaces_by_agent(env: Any) -> dict[str, tuple[Any, Any]]:
    if not isinstance(env, AECEnv):
        return {"agent": (env.observation_space, env.action_space)}
    agents = getattr(env, "possible_agents", ())
    if not 0 < len(agents) <= MOST_SEATS:
        raise BotsysError(f"its `possible_agents` must list from 1 to {MOST_SEATS} agents")
    return {str(each): (env.observation_space(each), env.action_space(each)) for each in agents}
