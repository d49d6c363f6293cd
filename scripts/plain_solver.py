"""The yardstick for `solve`: compiled memoised expectimax, without tables, symmetry or pruning."""

from typing import Any

import numpy as np

from mustwin.core.jit import compiled
from mustwin.ewn import Position
from mustwin.ewn.rules.packed import FACES, make_move, pack_one, place_of, stone_set, target_of

_SLOT_BITS = 27
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class PlainSolver:
    def __init__(self) -> None:
        self._memo = np.zeros(1 << _SLOT_BITS, [("key", "i8"), ("value", "f8")])

    def clear(self) -> None:
        self._memo.view(np.int64).fill(0)

    def value(self, position: Position) -> float:
        return _value(
            self._memo, np.zeros((100, 6)), *pack_one(position.cells, position.red_to_move)
        )


@compiled
def _value(memo: Any, stack: Any, mover: int, waiter: int) -> float:
    if mover == 0:
        return 0.0
    key = mover << 30 | waiter
    slot = np.int64(np.uint64(key) * _MIXER >> np.uint64(64 - _SLOT_BITS))
    while memo[slot].key:
        if memo[slot].key == key:
            return memo[slot].value
        slot = slot + 1 & len(memo) - 1
    memo[slot].key = key
    by_face, faces = stack[0], FACES[stone_set(mover)]
    by_face[:] = 0
    for stone in range(6):
        best = 0.0
        for direction in range(3):
            target = target_of(5, place_of(mover, stone), direction)
            if target:
                next_mover, next_waiter = make_move(5, mover, waiter, stone, target)
                best = max(best, 1 - _value(memo, stack[1:], next_mover, next_waiter))
        for face in range(6):
            if faces[stone] >> face & 1:
                by_face[face] = max(by_face[face], best)
    memo[slot].value = (
        by_face[0] + by_face[1] + by_face[2] + by_face[3] + by_face[4] + by_face[5]
    ) / 6
    return memo[slot].value
