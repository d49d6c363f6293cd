"""What each move, capture and mirroring does to one side, worked out once for the kernel.

Each of them gives a new geometry, and a *relabelling*: the row of `Steps.relabelled` that takes an
old labelling to the new one.
"""

import functools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mustwin.ewn.tables._geometries import FIRST_ID, Integers, geometries, mask_of, squares_of
from mustwin.ewn.tables._labellings import (
    CODES,
    arrangements,
    code_of,
    labelling_by_code,
    labellings,
)

UNCHANGED = 0  # The relabelling that changes nothing.
MOST_LABELLINGS = 368  # 360, in whole vectors.
_GONE = 63  # A captured stone's square, which sorts after all others.

_CHANGE = np.dtype([("geometry", "i4"), ("relabelling", "i2"), ("target", "i2")])


class Steps(NamedTuple):
    # [geometry, slot, direction]. `target` is the square as the other side sees it, so 0 is the
    # goal. A stone on an edge has its one move three times.
    move: NDArray[np.void]
    capture: NDArray[np.void]  # [geometry, slot]
    mirror: NDArray[np.void]  # [geometry]
    relabelled: NDArray[np.uint16]  # [relabelling, labelling]


@functools.cache
def steps_for(board: int, most_stones: int) -> Steps:
    count = FIRST_ID[most_stones + 1]
    move = np.zeros((count, most_stones, 3), _CHANGE)
    capture = np.zeros((count, most_stones), _CHANGE)
    mirror = np.zeros(count, _CHANGE)
    relabelled = [np.arange(MOST_LABELLINGS)]
    targets = _targets(board)
    for stones in range(1, most_stones + 1):
        found = geometries(board, stones)
        relabelling_by_order = _add_relabellings(stones, relabelled)
        change = functools.partial(_change, board, relabelling_by_order)
        mirror[found.ids] = change(squares_of(board).mirror[found.squares])
        for slot in range(stones):
            is_moved = np.arange(stones) == slot
            capture[found.ids, slot] = change(np.where(is_moved, _GONE, found.squares))
            for direction in range(3):
                target = targets[found.squares[:, slot, None], direction]
                others = np.where(found.squares == target, _GONE, found.squares)
                moved = change(np.where(is_moved, target, others))
                moved["target"] = board * board - 1 - target[:, 0]
                move[found.ids, slot, direction] = moved
    return Steps(move, capture, mirror, np.array(relabelled, np.uint16))


def _targets(board: int) -> Integers:
    """By square and direction, the square stepped to. An edge bends a step to the legal one."""
    squares = squares_of(board)
    row, column = np.divmod(squares.cell[:-1, None], board)
    down = (np.array([False, True, True]) | (column == board - 1)) & (row < board - 1)
    right = (np.array([True, False, True]) | (row == board - 1)) & (column < board - 1)
    targets: Integers = squares.of_cell[(row + down) * board + column + right]
    return targets


def _add_relabellings(stones: int, relabelled: list[Integers]) -> Integers:
    """Adds a row for each way to reorder all slots or all but one, and finds them by code."""
    by_order = np.zeros(CODES, np.int64)
    for remaining in range(max(stones - 1, 1), stones + 1):
        orders = arrangements(stones, remaining)
        by_order[code_of(orders)] = len(relabelled) + np.arange(len(orders))
        rows = labelling_by_code()[code_of(labellings(stones)[:, orders - 1])].T
        relabelled.extend(np.pad(rows, ((0, 0), (0, MOST_LABELLINGS - rows.shape[1]))))
    by_order[code_of(np.arange(1, stones + 1))] = UNCHANGED
    return by_order


def _change(board: int, relabelling_by_order: Integers, squares: Integers) -> NDArray[np.void]:
    """Describes sides whose stones now stand on `squares`, which are listed by their old slots."""
    stones = squares.shape[1]
    order = np.argsort(squares, axis=1)
    present = np.take_along_axis(squares, order, axis=1) != _GONE
    changes = np.zeros(len(squares), _CHANGE)
    changes["relabelling"] = relabelling_by_order[code_of((order + 1) * present)]
    mask = mask_of(squares) & ~(-1 << _GONE)
    for remaining in range(max(stones - 1, 1), stones + 1):
        found, rows = geometries(board, remaining), present[:, -1] == (remaining == stones)
        changes["geometry"][rows] = found.ids.start + np.searchsorted(found.mask, mask[rows])
    return changes


def rolled_slots(stones: int) -> Integers:
    """By labelling and die, the two slots that may move: the same twice if there is no choice."""
    above_die = labellings(stones)[:, None, :] - np.arange(1, 7)[:, None]
    # With no stone on one side of the die, the nearest on the other side is the only choice.
    lower = np.where(above_die <= 0, -above_die, 6 + above_die).argmin(axis=2)
    higher = np.where(above_die >= 0, above_die, 6 - above_die).argmin(axis=2)
    return np.stack([lower, higher], axis=2)
