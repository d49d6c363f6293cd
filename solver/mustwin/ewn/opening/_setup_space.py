"""All set-ups of one kind, and which pairs of them are alike by symmetry."""

import functools
import itertools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mustwin.ewn._packed import FIELD_BITS
from mustwin.ewn._setups import HOME
from mustwin.ewn.opening._keys import Keys, keys_of


class Corner(NamedTuple):
    """Each side puts these numbers on these cells, counted from its own corner."""

    board: int
    cells: tuple[int, ...]
    numbers: tuple[int, ...]


STANDARD = Corner(5, HOME, (1, 2, 3, 4, 5, 6))


class Space(NamedTuple):
    setups: NDArray[np.uint8]  # In lexicographic order.
    keys: Keys  # Of the distinct starts, ascending.
    start_of: NDArray[np.intp]  # By the first mover's set-up and the second's, a place in `keys`.


@functools.cache
def space_of(corner: Corner) -> Space:
    setups = np.array(list(itertools.permutations(corner.numbers)))
    sides = (np.array(corner.cells) + 1 << FIELD_BITS * (setups - 1)).sum(axis=1)
    pairs = np.stack(np.meshgrid(sides, sides, indexing="ij"), axis=-1).reshape(-1, 2)
    keys, start_of = np.unique(keys_of(corner.board, pairs), return_inverse=True)
    return Space(setups.astype(np.uint8), keys, start_of.reshape(len(setups), -1))
