"""One thread's scratch memory for the kernel, and the constants of one table."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mustwin._core.machine import LANES
from mustwin._core.memory import aligned_zeros
from mustwin.ewn.tables._labellings import labellings
from mustwin.ewn.tables._layout import layout_of
from mustwin.ewn.tables._spec import Spec
from mustwin.ewn.tables._steps import rolled_slots
from mustwin.ewn.tables._successors import SUCCESSOR


class Workspace(NamedTuple):
    """A *plane* is `height` rows of `width`: a block's rows and columns, in whole vectors."""

    stones: int
    rows: int  # The mover's labellings.
    columns: int  # The waiter's.
    columns_after_capture: int
    height: int
    width: int
    bytes_per_vector: int  # Of a block, on average.
    scale: int
    slab_shift: int
    slab_padding: int  # In entries.
    rolled: NDArray[np.uint8]  # [row, die, 2]: the slots that may move, times LANES.
    faces: NDArray[Any]  # [slot, slot, row]: how many faces of the die offer just these two.
    successors: NDArray[np.void]  # [even or odd block, slot, direction]
    column_order: NDArray[np.uint16]
    same_rows: NDArray[np.uint16]  # Each row in turn, and then the first to fill the height.
    zeros: NDArray[Any]  # Also the opponent's chances after a winning move.
    captured: NDArray[Any]  # A plane for each direction.
    best: NDArray[Any]  # A plane's worth for each slot.
    result: NDArray[Any]
    transposed: NDArray[Any]


def workspace_for(spec: Spec) -> Workspace:
    rows, columns = len(labellings(spec.mover)), len(labellings(spec.waiter))
    height, width = (-(-count // LANES) * LANES for count in (rows, columns))
    layout = layout_of(spec)
    rolled = np.sort(rolled_slots(spec.mover))
    faces = np.zeros((spec.mover, spec.mover, height), spec.dtype)
    np.add.at(faces, (rolled[..., 0], rolled[..., 1], np.arange(rows)[:, None]), 1)

    def planes(count: int) -> NDArray[Any]:
        return aligned_zeros(count * height * width, spec.dtype)

    return Workspace(
        stones=spec.mover,
        rows=rows,
        columns=columns,
        columns_after_capture=len(labellings(max(spec.waiter - 1, 1))),
        height=height,
        width=width,
        bytes_per_vector=columns * spec.bits // 8 * LANES // width,
        scale=spec.scale,
        slab_shift=layout.slab_shift,
        slab_padding=layout.slab_padding * 8 // spec.bits,
        rolled=(rolled * LANES).astype(np.uint8),
        faces=faces,
        successors=np.zeros((2, spec.mover, 3), SUCCESSOR),
        column_order=np.zeros(width, np.uint16),
        same_rows=np.pad(np.arange(rows, dtype=np.uint16), (0, height - rows)),
        zeros=planes(1),
        captured=planes(3),
        best=planes(spec.mover),
        result=planes(1),
        transposed=planes(1),
    )
