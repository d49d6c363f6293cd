"""Arrays of boards from users, checked and packed a chunk at a time."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mustwin.core.errors import BadInputError
from mustwin.ewn.rules.notation import BOARD_SIZES
from mustwin.ewn.rules.packed import INVALID, pack_all
from mustwin.ewn.rules.position import Position, require_unfinished


class Batch:
    def __init__(self, boards: ArrayLike, red_to_move: ArrayLike) -> None:
        try:
            self._boards, colours = np.asarray(boards), np.asarray(red_to_move)
        except ValueError as error:
            raise BadInputError(f"The boards do not form an array: {error}") from error
        shape = self._boards.shape
        if shape[1:] not in [(size, size) for size in BOARD_SIZES]:
            raise BadInputError(f"Boards have the shape (n, 5, 5), or 3x3 or 4x4, not {shape}.")
        if self._boards.dtype.kind not in "iu":
            raise BadInputError(f"Boards hold integers from 0 to 12, not {self._boards.dtype}.")
        self.count, self.board = shape[:2]
        is_boolean = colours.dtype.kind == "b" or np.isin(colours, (0, 1)).all()
        if colours.shape not in ((), (self.count,)) or not is_boolean:
            raise BadInputError(f"red_to_move is one bool, or {self.count} of them.")
        self._red_to_move = np.broadcast_to(colours.astype(np.bool), self.count)

    def chunks(self, rows: int) -> Iterator[tuple[slice, NDArray[np.int64]]]:
        """Yields packed positions. Short chunks stay in the processor's cache."""
        native = self._boards.dtype.newbyteorder("=")
        for start in range(0, self.count, rows):
            chunk = slice(start, start + rows)
            cells = np.array(self._boards[chunk], native, order="C").reshape(-1, self.board**2)
            sides = np.empty((len(cells), 2), np.int64)
            pack_all(cells, self._red_to_move[chunk].copy(), sides)
            if sides[:, 0].min() == INVALID:
                self._explain(start + int(sides[:, 0].argmin()))
            yield chunk, sides

    def _explain(self, row: int) -> None:
        try:
            require_unfinished(Position.from_array(self._boards[row], self._red_to_move[row]))
        except BadInputError as error:
            raise type(error)(f"Board {row}: {error}") from None
