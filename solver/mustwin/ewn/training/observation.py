"""What an agent sees: planes of the board from the mover's side, so that colour disappears."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mustwin.core.errors import BadInputError
from mustwin.ewn.rules.position import Position, read_position

ACTIONS = 18
PLANES = 18  # The mover's stones 1-6, the other side's, and the faces of the die.

# By whether red is to move, and by stone id, a cell's planes.
_PLANES_OF = np.eye(PLANES + 1, PLANES, -1, np.int8)[[[0, *range(7, 13), *range(1, 7)], range(13)]]


def observe(position: Position | str, die: int | None = None) -> NDArray[np.int8]:
    """(size, size, 18) zeros and ones. The board is turned so that the mover runs right and down.

    Planes 0-5 hold the mover's stones 1-6, and 6-11 the other side's. Of 12-17, that of the die is
    filled, if there is one.
    """
    position, die = read_position(position, die)
    return planes_for(position.red_to_move, position, die)


def planes_for(red: bool, position: Position, die: int | None) -> NDArray[np.int8]:
    cells = np.frombuffer(position.cells if red else position.cells[::-1], np.uint8)
    planes: NDArray[np.int8] = _PLANES_OF[int(red)].take(cells, axis=0)
    if die:
        planes[:, 11 + die] = 1
    return planes.reshape(position.size, position.size, PLANES)


def observe_batch(
    boards: ArrayLike, red_to_move: ArrayLike, dice: ArrayLike | None = None
) -> NDArray[np.int8]:
    """`observe` for (n, size, size) stone ids, with one die from 1 to 6 or n of them."""
    from mustwin.ewn.rules.batch import Batch  # Loads numba.

    batch = Batch(boards, red_to_move, missing="nan")
    batch.check()
    is_red: Any = batch.red_to_move[:, None, None]
    turned = np.where(is_red, batch.boards, batch.boards[:, ::-1, ::-1])
    planes: NDArray[np.int8] = _PLANES_OF[is_red.astype(int), turned]
    if dice is not None:
        faces = np.asarray(dice)
        is_faces = faces.dtype.kind in "iu" and ((faces >= 1) & (faces <= 6)).all()
        if faces.shape not in ((), (batch.count,)) or not is_faces:
            raise BadInputError(f"dice is one number from 1 to 6, or {batch.count} of them.")
        planes[np.arange(batch.count), :, :, 11 + faces] = 1
    return planes
