"""What a lookup or a search says about a position."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

from mustwin.ewn.rules.position import DICE, Move, Position

Bounds = tuple[float, float]


@dataclass(frozen=True, slots=True)
class MoveValue:
    """The mover's chance after one move, and the rolls that allow the move."""

    move: Move
    value: float | None
    bounds: Bounds | None
    dice: tuple[int, ...]

    def to_dict(self) -> dict[str, Any]:
        return {
            "move": str(self.move),
            "value": self.value,
            "bounds": self.bounds and list(self.bounds),
            "dice": list(self.dice),
        }


@dataclass(frozen=True, slots=True)
class Answer:
    """The chance that the side to move wins: before the roll, or after it if `die` is set.

    `source` is "table" or "solved" for an exact value, "bounded" if `value` is None, and "search"
    or "book" for an estimate. The true value lies within `bounds`, which an estimate lacks. `moves`
    is ordered best first, and with a die holds only the moves that it allows.
    """

    position: Position
    die: int | None
    value: float | None
    bounds: Bounds | None
    source: str
    moves: tuple[MoveValue, ...]
    depth: int | None = None  # In plies, of a search.
    fraction: Fraction | None = None

    def to_dict(self) -> dict[str, Any]:
        """The object that `--json` prints."""
        extras = {"depth": self.depth, "fraction": self.fraction is not None and str(self.fraction)}
        return {
            "position": str(self.position),
            "die": self.die,
            "value": self.value,
            "bounds": self.bounds and list(self.bounds),
            "source": self.source,
            "moves": [move.to_dict() for move in self.moves],
        } | {name: extra for name, extra in extras.items() if extra}


class Forecast(NamedTuple):
    """What solving a position's cone would take. All is 0 if the tables have the answer."""

    position: Position
    entries: int
    seconds: float
    bytes: int
    fits: bool

    def to_dict(self) -> dict[str, Any]:
        return self._asdict() | {"position": str(self.position)}


def dice_by_move(position: Position, die: int | None) -> dict[Move, tuple[int, ...]]:
    """The moves that an answer lists, each with all the rolls that allow it."""
    allowed = {face: {move.stone for move in position.legal_moves(face)} for face in DICE}
    return {
        move: tuple(face for face in DICE if move.stone in allowed[face])
        for move in position.legal_moves(die)
    }


def best_first(position: Position, moves: Iterable[MoveValue]) -> tuple[MoveValue, ...]:
    """Orders by value, or by bounds where there is none. A move that ends the game leads ties."""

    def merit(option: MoveValue) -> tuple[float, bool]:
        value = sum(option.bounds or ()) / 2 if option.value is None else option.value
        return value, value == 1 and position.play(option.move).winner is not None

    return tuple(sorted(moves, key=merit, reverse=True))


def bounds_around(value: float, error: float) -> Bounds:
    """For values that are 0 or 1 only when that is certain."""
    return (value, value) if value in (0, 1) else (max(value - error, 0.0), min(value + error, 1.0))
