"""Finds, once for a whole block, the block that each of the mover's moves leads to."""

from typing import Any

import numpy as np

from mustwin._core.compiled import inlined
from mustwin._core.machine import count_bits
from mustwin.ewn.tables._index import locate_block
from mustwin.ewn.tables._steps import UNCHANGED, Steps
from mustwin.ewn.tables._view import COUNTS

# The old waiter moves in a successor, so its rows are the old mover's labellings and its columns
# the old waiter's.
SUCCESSOR = np.dtype(
    [
        ("address", "i8"),  # 0 if the move wins.
        ("row_relabelling", "i2"),
        ("captures", "?"),  # An enemy stone. Only then do the fields below matter.
        ("column_relabelling", "i2"),
        ("row_mirroring", "i2"),
        ("column_mirroring", "i2"),
    ],
    align=True,
)


@inlined
def find_successors(view: Any, steps: Steps, mover: int, waiter: int, successors: Any) -> None:
    """Fills `successors[slot, direction]`, for the mirror image if `waiter` is not canonical."""
    if view.rank[waiter] < 0:
        mover, waiter = steps.mirror[mover].geometry, steps.mirror[waiter].geometry
    for slot in range(count_bits(view.mask[mover])):
        for direction in range(3):
            move = steps.move[mover, slot, direction]
            _follow(view, steps, move, waiter, successors[slot, direction])


@inlined
def _follow(view: Any, steps: Steps, move: Any, waiter: int, successor: Any) -> None:
    moved, enemy_mask, target_bit = np.int64(move.geometry), view.mask[waiter], 1 << move.target
    successor.captures = enemy_mask & target_bit != 0
    if move.target == 0 or enemy_mask == target_bit:
        successor.address = 0
        return
    successor.row_relabelling = move.relabelling
    if successor.captures:
        capture = steps.capture[waiter, count_bits(enemy_mask & target_bit - 1)]
        waiter, successor.column_relabelling = capture.geometry, capture.relabelling
        successor.row_mirroring = successor.column_mirroring = UNCHANGED
        if view.rank[waiter] < 0:
            successor.row_mirroring = steps.mirror[moved].relabelling
            successor.column_mirroring = steps.mirror[waiter].relabelling
            moved, waiter = steps.mirror[moved].geometry, steps.mirror[waiter].geometry
    material = count_bits(view.mask[waiter]) * COUNTS + count_bits(view.mask[moved])
    successor.address = locate_block(view, material, waiter, moved)[1]
