"""Small environments, as their authors would write them."""

import random
from typing import ClassVar

import gymnasium
import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv, ParallelEnv


class Ladder(AECEnv):
    """Each climb pays 1, and `stop` leaves the game. The top rung is masked out, in `info`."""

    metadata: ClassVar = {"name": "ladder"}

    def __init__(self, climbers=3, rounds=4):
        self.possible_agents, self.rounds = [*"abcdef"[:climbers]], rounds

    def observation_space(self, agent):
        return spaces.Dict(height=spaces.Discrete(9), round=spaces.Box(0, 9, ()))

    def action_space(self, agent):
        return spaces.Discrete(3, start=-1)  # Stop, wait and climb.

    def reset(self, seed=None, options=None):
        self.agents, self.round, self.agent_selection = self.possible_agents[:], 0, "a"
        self.heights, self.rewards, self._cumulative_rewards, self.terminations = (
            dict.fromkeys(self.agents, 0) for _ in range(4)
        )
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos = {agent: {"action_mask": [1, 1, 1]} for agent in self.agents}

    def observe(self, agent):
        assert agent in self.agents
        return {"height": self.heights[agent], "round": self.round}

    def step(self, action):
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            return self._was_dead_step(action)
        assert self.infos[agent]["action_mask"][action + 1]
        self._clear_rewards()
        self._cumulative_rewards[agent], self.rewards[agent] = 0, max(action, 0)
        self._accumulate_rewards()
        self.heights[agent] += max(action, 0)
        self.terminations[agent] = action < 0
        self.infos[agent] = {"action_mask": [1, 1, self.heights[agent] < 3]}
        later = self.agents[self.agents.index(agent) + 1 :]
        self.agent_selection, self.round = (later or self.agents)[0], self.round + (not later)
        self.truncations = dict.fromkeys(self.agents, self.round == self.rounds)
        return self._deads_step_first()


def env(**keywords):
    return Ladder(**keywords)


class HideAndSeek(ParallelEnv):
    """Two agents with different spaces choose at once."""

    metadata: ClassVar = {"name": "hide_and_seek"}
    possible_agents = ("hider", "seeker")
    render_mode = None

    def observation_space(self, agent):
        return spaces.Discrete(1) if agent == "hider" else spaces.MultiBinary(2)

    def action_space(self, agent):
        return spaces.Discrete(2) if agent == "hider" else spaces.MultiDiscrete([2, 3])

    def reset(self, seed=None, options=None):
        self.agents = [*self.possible_agents]
        return {"hider": 0, "seeker": [0, 1]}, {"hider": {}, "seeker": {}}

    def step(self, actions):
        found = 1 if actions["hider"] == actions["seeker"][0] else -1
        (seen, infos), self.agents = self.reset(), []
        over, cut = (dict.fromkeys(seen, flag) for flag in (True, False))
        return seen, {"hider": -found, "seeker": found}, over, cut, infos


class Solo(gymnasium.Env):
    """One step, in any spaces. It draws from the global generator, in its constructor too."""

    def __init__(self, observations=None, actions=None, mask=None):
        self.observation_space = spaces.Box(0, 1, (2,)) if observations is None else observations
        self.action_space = spaces.Discrete(2) if actions is None else actions
        self.mask, self.seen = mask, np.array([random.random(), 0], np.float32)

    def reset(self, seed=None, options=None):
        self.seen[0] = random.random()
        return self.seen, {} if self.mask is None else {"action_mask": self.mask}

    def step(self, action):
        assert action in self.action_space
        return self.seen, self.seen[0], True, False, {}
