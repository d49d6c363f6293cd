"""The Gymnasium environment, in which a player of ours or of the user's takes the other side."""

import contextlib
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from mustwin.arena.clock import Limit
from mustwin.arena.players import Player
from mustwin.arena.referee import ForfeitError, ask, dismiss, forfeit_by
from mustwin.ewn.training.episode import RENDER_MODES, Episode, checked_render_mode
from mustwin.ewn.training.observation import ACTIONS, PLANES
from mustwin.ewn.training.opponents import RULES, forfeit_error, player_from, release

if TYPE_CHECKING:
    from mustwin.ewn.tables.probe.api import Tables

Planes = NDArray[np.int8]


class OneAgentEnv(gymnasium.Env[Planes, Any]):
    metadata = {"render_modes": RENDER_MODES, "render_fps": 1}  # noqa: RUF012 - as in the base.

    def __init__(
        self,
        opponent: str | Player = "greedy",
        tables: "Tables | None" = None,
        render_mode: str | None = None,
    ) -> None:
        self.render_mode = checked_render_mode(render_mode)
        self.observation_space = spaces.Box(0, 1, (5, 5, PLANES), np.int8)
        self.action_space = spaces.Discrete(ACTIONS)
        self._given, self._is_playing = opponent, False
        self._opponent = player_from(opponent, tables)
        self._game: Episode | None = None

    @property
    def _episode(self) -> Episode:
        if self._game is None:
            raise gymnasium.error.ResetNeeded("Call reset() first.")
        return self._game

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Planes, dict[str, Any]]:
        """The agent has either colour and may start or not, but is to move in a given position."""
        super().reset(seed=seed)
        self._end_game()
        self._game = episode = Episode(self.np_random, options)
        starts = any((options or {}).get(key) for key in ("position", "die"))
        self._is_red = episode.position.red_to_move == (starts or self.np_random.random() < 0.5)
        opponents_seed, self._is_playing = int(self.np_random.integers(1 << 63)), True
        if new_game := getattr(self._opponent, "new_game", None):
            with self._opponents_turn():
                new_game(opponents_seed)
        return self._after_reply()

    def step(self, action: Any) -> tuple[Planes, float, bool, bool, dict[str, Any]]:
        episode = self._episode
        episode.act(action)
        planes, info = self._after_reply()
        return planes, episode.reward(self._is_red), episode.red_won is not None, False, info

    def action_masks(self) -> NDArray[np.bool]:
        """By the name that sb3-contrib looks for."""
        return self._episode.mask(self._is_red).astype(np.bool)

    def _after_reply(self) -> tuple[Planes, dict[str, Any]]:
        episode = self._episode
        if episode.red_won is None and episode.position.red_to_move != self._is_red:
            with self._opponents_turn():
                turn = ask(RULES, self._opponent, 0, episode.position, episode.die, Limit())
            episode.act(turn.move)
        if episode.red_won is not None:
            self._end_game()
        if self.render_mode == "human":
            self.render()
        info = episode.info() | {"action_mask": episode.mask(self._is_red)}
        return episode.planes(self._is_red), info

    @contextlib.contextmanager
    def _opponents_turn(self) -> Iterator[None]:
        """A failure voids the game, or the agent's next step would move for the opponent."""
        episode, self._game = self._episode, None
        try:
            yield
        except ForfeitError as error:
            where = f"in '{episode.position}'"
            raise forfeit_error(self._given, where, forfeit_by(0, error)) from error
        self._game = episode

    def _end_game(self) -> None:
        if self._is_playing:
            self._is_playing = False
            dismiss(self._opponent, "end_game")

    def render(self) -> Any:
        return self._episode.render(self.render_mode)

    def close(self) -> None:
        self._end_game()
        release(self._opponent, self._given)
