"""Any legal move."""

import random

from mustwin.arena._players import Limit
from mustwin.gobang._position import Position


class RandomPlayer:
    source = "random"

    def __init__(self) -> None:
        self._chance = random.Random()

    def new_game(self, seed: int) -> None:
        self._chance.seed(seed)

    def choose(self, position: Position, roll: None, limit: Limit) -> str:
        position.require_unfinished()
        return position.rules.name(self._chance.choice(position.legal_moves))
