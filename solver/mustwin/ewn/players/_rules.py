"""EWN for the arena. Red has seat 0."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

from mustwin.arena._referee import Outcome
from mustwin.ewn._position import BLUE_STONES, DICE, RED_STONES, Move, Position, has_reached_goal

_HOME = (0, 1, 2, 5, 6, 10)


def starting_position(red: Sequence[int], blue: Sequence[int], red_to_move: bool) -> Position:
    """A set-up lists stone ids row by row from the side's own corner."""
    cells = bytearray(25)
    for cell, red_stone, blue_stone in zip(_HOME, red, blue, strict=True):
        cells[cell], cells[-1 - cell] = red_stone, blue_stone
    return Position(bytes(cells), red_to_move)


@dataclass(frozen=True)
class EwnRules:
    measures_luck: bool = True

    def start(self, first_seat: int, chance: random.Random) -> Position:
        red, blue = chance.sample(RED_STONES, 6), chance.sample(BLUE_STONES, 6)
        return starting_position(red, blue, red_to_move=first_seat == 0)

    def seat_to_move(self, position: Position) -> int:
        return 0 if position.red_to_move else 1

    def rolls(self, position: Position) -> Sequence[int]:
        return DICE

    def legal_moves(self, position: Position, roll: int) -> list[Move]:
        return position.legal_moves(roll)

    def play(self, position: Position, move: Move) -> Position:
        return position.play(move)

    def outcome(self, position: Position) -> Outcome | None:
        winner = position.winner
        if winner is None:
            return None
        return Outcome(
            int(winner == "blue"), "goal" if has_reached_goal(position) else "all captured"
        )

    def values(self, position: Position) -> list[float] | None:
        if not self.measures_luck:
            return None
        from mustwin.ewn.search._fixed_depth import values_after_rolls  # Loads numba.

        return values_after_rolls(position)
