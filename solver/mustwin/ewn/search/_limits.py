"""A check on how deep a user asks a search to go."""

from mustwin._core.errors import BadInputError
from mustwin.ewn._position import is_whole

MOST_DEPTH = 64


def check_depth(depth: int | None) -> None:
    if depth is not None and not (is_whole(depth) and 1 <= depth <= MOST_DEPTH):
        raise BadInputError(f"depth is 1 to {MOST_DEPTH} plies, not {depth!r}.")
