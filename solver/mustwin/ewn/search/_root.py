"""The top of a search, in Python: a position's moves, and what their values add up to."""

from collections.abc import Mapping
from typing import TypeVar

from mustwin._core.deadline import MustStop
from mustwin.ewn._answer import dice_by_move
from mustwin.ewn._packed import pack_one
from mustwin.ewn._position import DICE, Move, Position
from mustwin.ewn.search._engine import Engine, Sides
from mustwin.ewn.search._state import CERTAIN, TO_THE_END

Number = TypeVar("Number", int, float)

_NEARLY_ONE = 1 - 2**-53


def sides_of(position: Position) -> Sides:
    return pack_one(position.cells, position.red_to_move)


def chance_of(value: int) -> float:
    return 1.0 if value == CERTAIN else min(value / CERTAIN, _NEARLY_ONE)


class Root:
    def __init__(self, position: Position, die: int | None) -> None:
        self.position, self.die = position, die
        self.dice = dice_by_move(position, die)
        after = {move: position.play(move) for move in self.dice}
        # None if the move wins.
        self.successors = {move: None if p.winner else sides_of(p) for move, p in after.items()}

    def by_face(self, values: Mapping[Move, Number]) -> list[Number]:
        """The best value for each roll, or for the one that is known."""
        return [
            max(values[move] for move, dice in self.dice.items() if face in dice)
            for face in (DICE if self.die is None else [self.die])
        ]

    def value(self, values: Mapping[Move, int]) -> int:
        """The position's value, given its moves'. Only a certain one is 0 or CERTAIN."""
        best = self.by_face(values)
        mean = sum(best) // len(best)
        return max(mean, 1) if any(best) else 0

    def search(
        self, engine: Engine, depth: int, must_stop: MustStop, earlier: Mapping[Move, int] | None
    ) -> dict[Move, int] | None:
        """Each move's value, or None if it had to stop.

        With `earlier` values to order them by, a move that is worse than the best gets only an
        upper bound.
        """
        values: dict[Move, int] = {}
        below = depth if depth == TO_THE_END else depth - 1
        for move in (
            sorted(self.dice, key=earlier.__getitem__, reverse=True) if earlier else self.dice
        ):
            sides = self.successors[move]
            to_equal = max(values.values(), default=0) if earlier else 0
            beta = min(CERTAIN - to_equal + 1, CERTAIN)
            theirs = engine.settle(sides, below, beta, must_stop) if sides else (0, 0)
            if theirs is None:
                return None
            values[move] = CERTAIN - theirs[0]
        return values
