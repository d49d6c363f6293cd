"""One thread's board. Each window has a byte: the attacker's stones plus 16 times the defender's.

So all windows of a kind are found by comparing bytes, 64 at a time. A *five* is an empty cell on
which a side would complete its row, and a *four* a move that makes one, whatever k is.
"""

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mustwin.core.jit import as_int, compiled, inlined, subroutine
from mustwin.core.simd import bytes_equal_to, lowest_bit, start_of
from mustwin.gobang.rules.board import MOST_K, MOST_SIDE, Rules, windows

ATTACKER, DEFENDER = 1, 16
BOTH = ATTACKER + DEFENDER
NONE = -1
CELLS = MOST_SIDE**2
MOST_FOURS = 16  # In one unbroken sequence.

_WINDOWS = 4 * CELLS
_BEYOND = CELLS  # Stands for all cells beyond the edge, and stays empty.

_COUNTERS = (
    *("key", "empty", "top", "stamp"),
    *("fours_left", "was_cut"),  # Of the search by fours.
    *("steps_left", "most_steps"),  # Of a replay.
    *("visited", "limit"),  # Any thread may lower the limit, to stop a search.
)
BOARD = np.dtype(
    [
        *((name, "i8") for name in ("size", "k", "windows", *_COUNTERS)),
        ("is_exact", "u1", 8),  # By side >> 4.
        ("counts", "u1", _WINDOWS),
        ("stones", "u1", CELLS + 1),
        ("through_count", "u1", CELLS),
        ("through", "u2", (CELLS, 4 * MOST_K)),
        ("window_cells", "u2", (_WINDOWS, MOST_K)),
        ("window_ends", "u2", (_WINDOWS, 2)),
        ("codes", "i8", (2, CELLS)),
        ("line", "i8", 2 * MOST_FOURS),  # Fours and their blocks.
        ("marks", "i8", (MOST_FOURS + 1, CELLS)),  # Stamps, so that no cell is listed twice.
        ("stack", "i8", 2 * CELLS * CELLS),  # Lists of cells, for each level of a recursion.
    ],
    align=True,
)


def new_board(rules: Rules) -> NDArray[np.void]:
    boards = np.zeros(1, BOARD)
    for name, value in _geometry(rules).items():
        boards[name] = value
    return boards


@functools.cache
def _geometry(rules: Rules) -> dict[str, Any]:
    through, count = np.zeros((CELLS, 4 * MOST_K), int), np.zeros(CELLS, int)
    cells, ends = np.zeros((_WINDOWS, MOST_K), int), np.full((_WINDOWS, 2), _BEYOND)
    for number, window in enumerate(windows(rules)):
        inside = list(window.cells)
        cells[number, : rules.k], ends[number, : len(window.ends)] = inside, window.ends
        through[inside, count[inside]] = number
        count[inside] += 1
    return {
        "size": rules.cells,
        "empty": rules.cells,
        "k": rules.k,
        "windows": len(windows(rules)),
        "counts": 255 * (np.arange(_WINDOWS) >= len(windows(rules))),
        "through_count": count,
        "through": through,
        "window_cells": cells,
        "window_ends": ends,
        "codes": np.random.default_rng(0).integers(1 << 63, size=(2, CELLS)),
    }


@compiled
def set_up(boards: NDArray[Any], line: NDArray[np.int64], first_side: int) -> None:
    board = boards[0]
    for cell in range(board.size):
        if board.stones[cell]:
            lift(board, cell, as_int(board.stones[cell]))
    for ply in range(len(line)):
        place(board, line[ply], BOTH - first_side if ply & 1 else first_side)


@inlined
def place(board: Any, cell: int, side: int) -> None:
    board.stones[cell] = side
    board.key ^= board.codes[side >> 4, cell]
    board.empty -= 1
    for number in range(board.through_count[cell]):
        board.counts[board.through[cell, number]] += side


@inlined
def lift(board: Any, cell: int, side: int) -> None:
    board.stones[cell] = 0
    board.key ^= board.codes[side >> 4, cell]
    board.empty += 1
    for number in range(board.through_count[cell]):
        board.counts[board.through[cell, number]] -= side


@inlined
def windows_with(board: Any, first: int, content: int) -> Any:
    """A bit for each of the 64 windows from `first` on."""
    return bytes_equal_to(start_of(board.counts), first, content)


@subroutine
def fives(board: Any, side: int) -> tuple[int, int]:
    """Two of a side's fives, or NONE for those that it lacks."""
    found = NONE
    for first in range(0, board.windows, 64):
        bits = windows_with(board, first, side * (board.k - 1))
        while bits:
            window, bits = first + lowest_bit(bits), bits & bits - 1
            before, after = board.window_ends[window, 0], board.window_ends[window, 1]
            is_too_long = board.stones[before] == side or board.stones[after] == side
            if board.is_exact[side >> 4] and is_too_long:
                continue
            for number in range(board.k):
                cell = as_int(board.window_cells[window, number])
                if board.stones[cell] == 0 and cell != found:
                    if found != NONE:
                        return found, cell
                    found = cell
    return found, NONE


@inlined
def begin_list(board: Any) -> Any:
    """Starts a list of distinct cells on the stack, and returns where."""
    board.stamp += 1
    return board.top


@inlined
def add_to_list(board: Any, cell: int) -> None:
    if board.marks[MOST_FOURS, cell] != board.stamp:
        board.marks[MOST_FOURS, cell], board.stack[board.top] = board.stamp, cell
        board.top += 1


@subroutine
def list_gaps(board: Any, content: int) -> None:
    """Adds the empty cells of all windows with this content."""
    for first in range(0, board.windows, 64):
        bits = windows_with(board, first, content)
        while bits:
            window, bits = first + lowest_bit(bits), bits & bits - 1
            for number in range(board.k):
                if board.stones[board.window_cells[window, number]] == 0:
                    add_to_list(board, board.window_cells[window, number])


@inlined
def list_empty_cells(board: Any) -> None:
    for cell in range(board.size):
        if board.stones[cell] == 0:
            add_to_list(board, cell)
