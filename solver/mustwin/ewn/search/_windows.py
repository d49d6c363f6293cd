"""A node's arithmetic: from its stones' bounds to its own, and from its window to theirs."""

from typing import Any

from mustwin._core.compiled import inlined
from mustwin.ewn.search._state import CERTAIN


@inlined
def narrow(stone: Any, moves: Any, move: Any, low: int, high: int) -> None:
    move.low, move.high = min(max(low, move.low), move.high), max(min(high, move.high), move.low)
    stone.low, stone.high = max(stone.low, move.low), 0
    for number in range(stone.moves):
        stone.high = max(stone.high, moves[number].high)


@inlined
def sums(stones: Any, count: int) -> tuple[int, int]:
    least = most = 0
    for place in range(1, count + 1):
        this, following = stones[place], stones[place + 1]
        least += this.own_faces * this.low + this.faces_with_next * max(this.low, following.low)
        most += this.own_faces * this.high + this.faces_with_next * max(this.high, following.high)
    return least, most


@inlined
def mean(total: int) -> int:
    """Kept off 0 and CERTAIN unless the result is certain."""
    mean = (total + 3) // 6
    return mean if total == 0 or total == 6 * CERTAIN else min(max(mean, 1), CERTAIN - 1)


@inlined
def _window(stones: Any, place: int, fall: int, rise: int) -> tuple[int, int]:
    """What a stone must be worth for the upper sum to change by `fall`, or the lower by `rise`."""
    before, stone, after = stones[place - 1], stones[place], stones[place + 1]
    faces = stone.own_faces, before.faces_with_next, stone.faces_with_next
    floor = _largest_worth(faces, stone.high, before.high, after.high, fall)
    ceiling = _largest_worth(faces, stone.low, before.low, after.low, rise - 1) + 1
    return max(floor, stone.low), min(ceiling, CERTAIN)


@inlined
def _largest_worth(faces: Any, worth: int, lower: int, higher: int, change: int) -> Any:
    """The most that a stone may be worth if its faces' sum is to grow by at most `change`."""
    own, with_lower, with_higher = faces
    budget = (
        change + own * worth + with_lower * max(worth, lower) + with_higher * max(worth, higher)
    )
    if lower > higher:
        lower, higher, with_lower, with_higher = higher, lower, with_higher, with_lower
    sharing = own + with_lower + with_higher
    if sharing * higher > budget:
        budget, sharing = budget - with_higher * higher, own + with_lower
        if sharing * lower > budget:
            budget, sharing = budget - with_lower * lower, own
    if budget < 0:
        return -1
    return budget // sharing if budget < sharing * CERTAIN else CERTAIN


@inlined
def next_in_turn(stones: Any, moves: Any, count: int, fall: int, rise: int) -> tuple[int, ...]:
    """The stone, move and window to search next: first each stone's best move, then the others."""
    for rank in range(3):
        for place in range(1, count + 1):
            stone = stones[place]
            if rank < stone.moves and moves[place, stone.order[rank]].high > stone.low:
                floor, ceiling = _window(stones, place, fall, rise)
                if moves[place, stone.order[rank]].high > floor:
                    return place, stone.order[rank], floor, ceiling
    return 0, 0, 0, 0
