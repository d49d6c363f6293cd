"""The players that need no compiled code: a random one, and a user's own class."""

from typing import Any

from mustwin.arena.clock import Limit
from mustwin.arena.players import Seeded, load_player
from mustwin.gobang.rules.board import COLOUR_NAMES
from mustwin.gobang.rules.position import Position


class RandomPlayer(Seeded):
    source = "random"

    def choose(self, position: Position, roll: None, limit: Limit) -> str:
        position.require_unfinished()
        return position.rules.name(self.chance.choice(position.legal_moves))


class NamedPosition:
    """A position as users' players get it, with cells like "h8". Its members are public."""

    def __init__(self, position: Position) -> None:
        self._position, rules = position, position.rules
        self.columns, self.rows, self.k, self.rule = *rules[:3], str(rules.rule)
        self.moves = tuple(map(rules.name, position.line))
        self.winner = None if position.winner is None else COLOUR_NAMES[position.winner]

    def legal_moves(self) -> list[str]:
        return list(map(self._position.rules.name, self._position.legal_moves))

    def play(self, move: str) -> "NamedPosition":
        return NamedPosition(self._position.play(self._position.rules.read_cell(move)))

    def __str__(self) -> str:
        return str(self._position)


class UsersPlayer:
    def __init__(self, **options: str) -> None:
        self._player = load_player(options.get("class", ""))

    def choose(self, position: Position, roll: None, limit: Limit) -> Any:
        return self._player.choose(NamedPosition(position), None, limit)

    def __getattr__(self, name: str) -> Any:
        if name not in ("new_game", "end_game", "close", "source"):
            raise AttributeError(name)
        return getattr(self._player, name)
