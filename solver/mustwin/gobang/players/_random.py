"""Any legal move."""

from mustwin.arena._players import Limit, Seeded
from mustwin.gobang._position import Position


class RandomPlayer(Seeded):
    source = "random"

    def choose(self, position: Position, roll: None, limit: Limit) -> str:
        position.require_unfinished()
        return position.rules.name(self.chance.choice(position.legal_moves))
