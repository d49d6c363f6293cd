"""Random numbers for compiled code."""

from typing import Any

import numpy as np

from mustwin._core.compiled import inlined

_MULTIPLIER = np.uint64(6364136223846793005)
_ONE, _HALF = np.uint64(1), np.uint64(32)


@inlined
def random_below(state: Any, limit: int) -> Any:
    """From the top half of a 64-bit linear congruential generator. `state` holds a uint64."""
    state[0] = state[0] * _MULTIPLIER + _ONE
    return np.int64(state[0] >> _HALF) * limit >> 32
