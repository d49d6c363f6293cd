"""Integers in compiled code."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np

# Numba compiles anew for each narrow or literal type, and a recursion must have only one signature.
as_int = cast(Callable[[Any], int], np.int64)
