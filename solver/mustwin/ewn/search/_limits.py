"""Checks on how long and how deep a user asks a search to go."""

import numbers

from mustwin._core.errors import BadInputError
from mustwin.ewn._position import is_whole

MOST_DEPTH = 64
MOST_SECONDS = 1e6


def check_seconds(seconds: float | None) -> None:
    if seconds is not None and not (
        isinstance(seconds, numbers.Real) and 0 < seconds <= MOST_SECONDS
    ):
        raise BadInputError(f"seconds is above 0 and at most {MOST_SECONDS:,.0f}, not {seconds!r}.")


def check_depth(depth: int | None) -> None:
    if depth is not None and not (is_whole(depth) and 1 <= depth <= MOST_DEPTH):
        raise BadInputError(f"depth is 1 to {MOST_DEPTH} plies, not {depth!r}.")
