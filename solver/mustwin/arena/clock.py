"""The time that a match allows, and how much of it a player should use."""

from dataclasses import dataclass
from typing import NamedTuple

_RESERVE_SECONDS = 0.025  # For a busy machine.
_LEAST_SECONDS = 1e-4


class TimeControl(NamedTuple):
    move_seconds: float | None = None
    game_seconds: float | None = None


@dataclass(frozen=True, slots=True)
class Limit:
    """The seconds that a player may take for this move, and has left for the whole game."""

    seconds: float | None = None
    clock: float | None = None


def seconds_allowed(limit: Limit, default: float) -> float:
    return min((s for s in (limit.seconds, limit.clock) if s is not None), default=default)


def seconds_for_move(limit: Limit, wanted: float, moves_to_go: int, reserve: float) -> float:
    """What is wanted, or less if a limit demands it. `reserve` is the share of a limit to keep."""

    def usable(seconds: float) -> float:
        return seconds - min(max(_RESERVE_SECONDS, reserve * seconds), seconds / 2)

    by_move = wanted if limit.seconds is None else usable(limit.seconds)
    by_clock = wanted if limit.clock is None else usable(limit.clock) / moves_to_go
    return max(min(wanted, by_move, by_clock), _LEAST_SECONDS)
