"""Pieces games together from the boards that a client sees. The server never says how one ended."""

import time
from dataclasses import dataclass, field
from typing import Literal

from mustwin.ewn._position import Move, Position
from mustwin.ewn._setups import home_cells
from mustwin.ewn.records._record import Ply, Record

Result = Literal["won", "lost", "unknown"]


@dataclass
class SeenGame:
    is_red: bool
    start: Position
    first_ply: int
    plies: list[Ply]
    position: Position
    began: float = field(default_factory=time.monotonic)
    last_active: float = field(default_factory=time.monotonic)

    @classmethod
    def beginning_with(cls, position: Position) -> "SeenGame":
        openings = _openings_to(position)
        if len(openings) == 1:
            start, move = openings[0]
            return cls(position.red_to_move, start, 1, [Ply(None, move)], position)
        # Where the first move took a stone of its own, it may have been one of several.
        is_start = all(position.cells[cell] for cell in home_cells(True) + home_cells(False))
        return cls(position.red_to_move, position, 1 if is_start else 2, [], position)

    def reply_to_reach(self, position: Position) -> Move | None:
        """The opponent's move that leads there, if the board belongs to this game."""
        if self.position.red_to_move == self.is_red:
            return None
        moves = self.position.legal_moves()
        return next((move for move in moves if self.position.play(move) == position), None)

    def add(self, die: int | None, move: Move) -> None:
        self.plies.append(Ply(die, move))
        self.position, self.last_active = self.position.play(move), time.monotonic()

    @property
    def result(self) -> Result:
        """Once no more boards come. If the opponent could not have won, somebody forfeited."""
        if self.position.winner:
            return "won"
        replies = self.position.legal_moves() if self.position.red_to_move != self.is_red else []
        return "lost" if any(self.position.play(move).winner for move in replies) else "unknown"

    def record(self, own_name: str) -> Record:
        red, blue = (own_name, None) if self.is_red else (None, own_name)
        red_wins = None if self.result == "unknown" else self.is_red == (self.result == "won")
        note = "result inferred" if self.result == "lost" else ""
        return Record(self.start, self.plies, red, blue, red_wins, self.first_ply, note)


def _openings_to(position: Position) -> list[tuple[Position, Move]]:
    """Every set-up and first move of the opponent that lead to a position."""
    they_are_red, cells = not position.red_to_move, position.cells
    home = home_cells(they_are_red)
    theirs = [stone for stone in range(1, 13) if (stone <= 6) == they_are_red]
    vacated, missing = [c for c in home if not cells[c]], [s for s in theirs if s not in cells]
    if len(vacated) != 1 or len(missing) > 1:
        return []
    openings = []
    for stone in set(theirs) - set(missing):
        before = bytearray(cells)
        before[vacated[0]], before[cells.index(stone)] = stone, sum(missing)
        if all(before[cell] in theirs for cell in home):
            start = Position(bytes(before), they_are_red)
            openings += [(start, m) for m in start.legal_moves() if start.play(m) == position]
    return openings
