"""The players that need no compiled code: a random one, and a user's own class."""

from typing import Any

from mustwin.arena.clock import Limit
from mustwin.arena.players import Seeded, load_player
from mustwin.gobang import named
from mustwin.gobang.rules.position import Position


class RandomPlayer(Seeded):
    source = "random"

    def choose(self, position: Position, roll: None, limit: Limit) -> str:
        position.require_unfinished()
        return position.rules.name(self.chance.choice(position.legal_moves))


class UsersPlayer:
    def __init__(self, **options: str) -> None:
        self._player = load_player(options.get("class", ""))

    def choose(self, position: Position, roll: None, limit: Limit) -> Any:
        return self._player.choose(named.Position(position), None, limit)

    def __getattr__(self, name: str) -> Any:
        if name not in ("new_game", "end_game", "close", "source"):
            raise AttributeError(name)
        return getattr(self._player, name)
