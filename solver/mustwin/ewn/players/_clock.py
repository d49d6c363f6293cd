"""How long a player should think."""

from mustwin.arena._players import Limit
from mustwin.ewn._position import Position, stone_counts

_RESERVE_SECONDS = 0.025  # For a busy machine.
_RESERVE_SHARE = 0.05
_LEAST_SECONDS = 1e-4


def seconds_for_move(position: Position, limit: Limit | None, wanted: float | None) -> float | None:
    """What is wanted, or less if a limit demands it."""
    allowed = [] if wanted is None else [wanted]
    if limit and limit.seconds is not None:
        allowed.append(_usable(limit.seconds))
    if limit and limit.clock is not None:
        # Moves get cheap once few stones are left, so early ones may take more than a share.
        allowed.append(_usable(limit.clock) / max(sum(stone_counts(position)) - 2, 4))
    return max(min(allowed), _LEAST_SECONDS) if allowed else None


def _usable(seconds: float) -> float:
    return seconds - min(max(_RESERVE_SECONDS, _RESERVE_SHARE * seconds), seconds / 2)
