"""Labellings: which number stands in each *slot*, a side's occupied squares in ascending order.

Replacing each number n by 7-n changes no value, and neither does a lone stone's number, so only
one labelling of each such class is kept.
"""

import functools
from itertools import permutations

import numpy as np
from numpy.typing import NDArray

from mustwin.ewn.tables.spec import MOST_STONES

CODE_BITS = 3
CODES = 1 << CODE_BITS * MOST_STONES


def arrangements(choices: int, length: int) -> NDArray[np.int64]:
    """All rows of `length` distinct numbers from 1 to `choices`, in lexicographic order."""
    return np.array(list(permutations(range(1, choices + 1), length)), np.int64)


@functools.cache
def labellings(stones: int) -> NDArray[np.int64]:
    """The kept labellings, one a row: those that begin with 1, 2 or 3."""
    every = arrangements(6, stones)
    return every[: 1 if stones == 1 else len(every) // 2]


def code_of(numbers: NDArray[np.int64]) -> NDArray[np.int64]:
    """Packs the last axis into one integer, slot 0 lowest."""
    codes: NDArray[np.int64] = numbers @ (1 << CODE_BITS * np.arange(numbers.shape[-1]))
    return codes


@functools.cache
def labelling_by_code() -> NDArray[np.int16]:
    """For the code of any labelling, the index of the kept one that stands for it."""
    index = np.zeros(CODES, np.int16)  # A lone stone's is 0, whatever its number.
    for stones in range(2, MOST_STONES + 1):
        kept = labellings(stones)
        index[code_of(kept)] = index[code_of(7 - kept)] = np.arange(len(kept))
    return index
