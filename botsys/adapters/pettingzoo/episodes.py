"""One episode of an environment, through either library's own loop."""

from collections.abc import Mapping
from typing import Any

from botsys.adapters.pettingzoo.observations import MASK
from botsys.support.copying import deep_copy
from botsys.support.errors import BotsysError


class Episode:
    """Who is to act, and what that seat sees. The base class has no environment to step."""

    def __init__(
        self, seats: int, seat: int = 0, observation: Any = None, mask: Any = None
    ) -> None:
        self.env: Any = None
        self.returns = [0.0] * seats
        self.seat: int | None = seat
        """The seat to act, or None once the episode is over."""
        self.mask, self._observations = mask, {seat: observation}

    def observation(self, seat: int) -> Any:
        """The seat's latest observation, or None for an agent that has not had one yet."""
        return self._observations.get(seat)

    def step(self, action: Any) -> None:
        raise NotImplementedError

    def release(self) -> Any:
        """Hand the environment back for reuse. Observations are copied: it may overwrite them."""
        env, self.env, self._observations = self.env, None, deep_copy(self._observations)
        return env

    def _ask(self, seat: int, observation: Any, info: Any) -> None:
        self.seat, self._observations[seat] = seat, observation
        holders = (each for each in (observation, info) if isinstance(each, Mapping))
        self.mask = next((each[MASK] for each in holders if MASK in each), None)


class SoloEpisode(Episode):
    """An episode of a `gymnasium.Env`."""

    def __init__(self, env: Any, seed: int) -> None:
        super().__init__(1)
        self.env = env
        env.action_space.seed(seed + 1)  # An opponent inside the environment may sample from it.
        self._ask(0, *env.reset(seed=seed))

    def step(self, action: Any) -> None:
        observation, reward, is_terminated, is_truncated, info = self.env.step(action)
        self.returns[0] += float(reward)
        self._ask(0, observation, info)
        if is_terminated or is_truncated:
            self.seat = None


class AgentCycle(Episode):
    """An episode of a `pettingzoo.AECEnv`. A seat is an index into its `possible_agents`."""

    def __init__(self, env: Any, seed: int) -> None:
        self._agents = [*env.possible_agents]
        super().__init__(len(self._agents))
        self.env = env
        env.reset(seed=seed)
        self._ask_next()

    def observation(self, seat: int) -> Any:
        """An agent that has left the episode keeps its last observation."""
        if self.seat not in (None, seat) and self._agents[seat] in self.env.agents:
            return self.env.observe(self._agents[seat])
        return super().observation(seat)

    def step(self, action: Any) -> None:
        self.env.step(action)
        for agent, reward in self.env.rewards.items():
            self.returns[self._agents.index(agent)] += float(reward)
        self._ask_next()

    def _ask_next(self) -> None:
        """An agent that is done takes one more step, with None, to leave."""
        env = self.env
        for _ in range(len(self._agents) + 1):
            terminated, truncated = env.terminations, env.truncations
            playing = [agent for agent in env.agents if not (terminated[agent] or truncated[agent])]
            if not playing:
                self._observations |= {self._agents.index(a): env.observe(a) for a in env.agents}
                self.seat = None
                return
            agent = env.agent_selection
            self._ask(self._agents.index(agent), env.observe(agent), env.infos.get(agent))
            if agent in playing:
                return
            env.step(None)
        raise BotsysError(
            f"{agent!r} is done, but stays selected; `step(None)` must call `_was_dead_step`"
        )
