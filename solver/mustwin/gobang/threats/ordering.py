"""Guesses: what a cell is worth to a side, and what a position is."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mustwin.core.jit import as_int, compiled, inlined, subroutine
from mustwin.core.simd import count_bits
from mustwin.gobang.threats.board import (
    ATTACKER,
    BOTH,
    CELLS,
    DEFENDER,
    NONE,
    add_to_list,
    begin_list,
    list_empty_cells,
    list_gaps,
    windows_with,
)

# By the stones that a window lacks, for one that the other side has not entered.
_TO_BUILD = np.array([0, 10_000, 26, 20, 12, 1, 1, 1, 1])
_TO_BLOCK = np.array([0, 2_000, 40, 14, 5, 0, 0, 0, 0])
_TO_HAVE = np.array([0, 90, 36, 9, 1, 0, 0, 0, 0])


@subroutine
def merit(board: Any, cell: int, side: int, caution: int) -> int:
    """`caution` is the weight of blocking, where 4 is the usual."""
    total = 0
    for number in range(board.through_count[cell]):
        content = as_int(board.counts[board.through[cell, number]])
        own, other = (
            (content & 15, content >> 4) if side == ATTACKER else (content >> 4, content & 15)
        )
        total += 4 * _TO_BUILD[board.k - own] * (other == 0)
        total += caution * _TO_BLOCK[board.k - other] * (own == 0)
    return total


@compiled
def list_merits(boards: NDArray[Any], side: int, caution: int, merits: NDArray[np.int64]) -> None:
    """-1 for a cell that is taken."""
    board = boards[0]
    for cell in range(board.size):
        merits[cell] = -1 if board.stones[cell] else merit(board, cell, side, caution)


@subroutine
def list_best(board: Any, side: int, forced: int, count: int) -> None:
    """Lists so many cells, best first, or just the `forced` one."""
    start = begin_list(board)
    if forced != NONE:
        add_to_list(board, forced)
        return
    for stones in range(board.k - 2, 0, -1):
        if board.top - start < 2 * count:
            list_gaps(board, side * stones)
            list_gaps(board, (BOTH - side) * stones)
    if board.top == start:
        list_empty_cells(board)
    cells = board.stack[start : board.top]
    for number in range(len(cells)):
        cells[number] += merit(board, cells[number], side, 4) * CELLS
    board.top = start + min(count, len(cells))
    for number in range(board.top - start):
        for other in range(number + 1, len(cells)):
            if cells[other] > cells[number]:
                cells[number], cells[other] = cells[other], cells[number]
        cells[number] %= CELLS


@inlined
def windows_holding(board: Any, content: int) -> Any:
    count = 0
    for first in range(0, board.windows, 64):
        count += count_bits(windows_with(board, first, content))
    return count


@subroutine
def standing(board: Any, mover: int) -> int:
    """The mover's, who counts for a little more."""
    total = 0
    for stones in range(max(board.k - 4, 1), board.k):
        own = windows_holding(board, mover * stones)
        other = windows_holding(board, (BOTH - mover) * stones)
        total += _TO_HAVE[board.k - stones] * (3 * own - 2 * other)
    return total


@subroutine
def difficulty(board: Any) -> float:
    """How much work the attacker's proof may take, where 1 is ordinary.

    The weights were fitted to the visits that searches of hard leaves took.
    """
    twos, threes = board.k - 3, board.k - 2
    own = windows_holding(board, ATTACKER * twos) + 2 * windows_holding(board, ATTACKER * threes)
    other = 0.2 * windows_holding(board, DEFENDER * twos)
    other += 4 * windows_holding(board, DEFENDER * threes)
    return math.exp(-0.16 * max(min(own - other - 15, 40), -40))


@subroutine
def cannot_win(board: Any, side: int, has_the_move: bool) -> bool:
    """By Erdos and Selfridge: the other side can then block every window."""
    potential = 0
    for stones in range(board.k):
        potential += windows_holding(board, side * stones) << stones
    return bool(potential << has_the_move < 1 << board.k)
