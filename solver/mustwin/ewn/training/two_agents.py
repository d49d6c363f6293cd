"""The PettingZoo environment."""

from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from mustwin.ewn.training.episode import RENDER_MODES, Episode, checked_render_mode
from mustwin.ewn.training.observation import ACTIONS, PLANES

_RED, _BLUE = AGENTS = "player_0", "player_1"


class TwoAgentEnv(AECEnv):  # type: ignore[misc]
    metadata: ClassVar = {
        "name": "einstein_wuerfelt_nicht_v0",
        "render_modes": RENDER_MODES,
        "is_parallelizable": False,
    }

    def __init__(self, render_mode: str | None = None) -> None:
        super().__init__()
        self.render_mode, self.possible_agents = checked_render_mode(render_mode), list(AGENTS)
        shapes = {"observation": (5, 5, PLANES), "action_mask": (ACTIONS,)}
        self.observation_spaces = {
            agent: spaces.Dict({key: spaces.Box(0, 1, shapes[key], np.int8) for key in shapes})
            for agent in AGENTS
        }
        self.action_spaces: dict[str, Any] = {agent: spaces.Discrete(ACTIONS) for agent in AGENTS}
        self._chance = np.random.default_rng()

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._chance = np.random.default_rng(seed)
        self._episode, self.agents = Episode(self._chance, options), list(AGENTS)
        self._cumulative_rewards = dict.fromkeys(AGENTS, 0.0)
        self.truncations = dict.fromkeys(AGENTS, False)
        self._skip_agent_selection = None
        self._follow_episode()

    def observe(self, agent: str) -> dict[str, Any]:
        is_red, episode = agent == _RED, self._episode
        return {"observation": episode.planes(is_red), "action_mask": episode.mask(is_red)}

    def step(self, action: Any) -> None:
        if self.terminations[self.agent_selection] or self.truncations[self.agent_selection]:
            self._was_dead_step(action)
            return
        self._episode.act(action)
        self._follow_episode()
        self._accumulate_rewards()

    def _follow_episode(self) -> None:
        episode = self._episode
        self.agent_selection = _RED if episode.position.red_to_move else _BLUE
        self.rewards = {agent: episode.reward(agent == _RED) for agent in AGENTS}
        self.terminations = dict.fromkeys(AGENTS, episode.red_won is not None)
        self.infos = {agent: episode.info() for agent in AGENTS}
        if self.render_mode == "human":
            self.render()

    def render(self) -> str | None:
        return self._episode.render(self.render_mode)

    def close(self) -> None:
        """It holds nothing."""
