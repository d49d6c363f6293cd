"""The NTU engine protocol's notation. Unlike everywhere else, row 1 is the top."""

from collections.abc import Sequence

from mustwin._core.errors import BadInputError
from mustwin._core.text import quoted
from mustwin.ewn._position import Move, Position, target_cell
from mustwin.ewn._setups import Setup, home_cells

MOST_LINE_BYTES = 1024
DEFAULT_GAME_SECONDS = 240
BOARD_SETTING = "5 6 2"

_SQUARES = [f"{column}{row}" for row in "12345" for column in "ABCDE"]
_ORDER = (*range(7, 13), *range(1, 7))  # Blue's stones come first.


def cell_of(square: str) -> int:
    if square.upper() not in _SQUARES:
        raise BadInputError(f"{quoted(square)} is not a square")
    return _SQUARES.index(square.upper())


def is_red(colour: str) -> bool:
    if colour.upper() not in ("R", "B"):
        raise BadInputError(f"the colour is R or B, not {quoted(colour)}")
    return colour.upper() == "R"


def colour_text(red: bool) -> str:
    return "R" if red else "B"


def board_text(position: Position) -> str:
    cells = position.cells
    return " ".join(_SQUARES[cells.index(stone)] if stone in cells else "0" for stone in _ORDER)


def read_board(squares: Sequence[str], red_to_move: bool) -> Position:
    cells = bytearray(25)
    for stone, square in zip(_ORDER, squares, strict=True):
        if square != "0":
            if cells[cell_of(square)]:
                raise BadInputError(f"two stones stand on {square}")
            cells[cell_of(square)] = stone
    return Position(bytes(cells), red_to_move)


def move_text(position: Position, move: Move) -> str:
    return (
        f"{_SQUARES[position.cells.index(move.stone)]} {_SQUARES[target_cell(position, move) or 0]}"
    )


def setup_text(setup: Setup, red: bool) -> str:
    return " ".join(_SQUARES[home_cells(red)[setup.index(number)]] for number in range(1, 7))


def read_setup_text(text: str, red: bool) -> Setup:
    cells = [cell_of(square) for square in text.split()]
    if sorted(cells) != sorted(home_cells(red)):
        raise BadInputError("a set-up names each of the side's six squares once")
    return tuple(cells.index(cell) + 1 for cell in home_cells(red))
