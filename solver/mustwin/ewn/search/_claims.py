"""Settles a node that is expected to fall outside its window, without valuing any stone exactly.

Star1 gives the first stones full windows, so the margin by which a move is bad is lost within a
ply. Here that margin is shared among the stones instead. Each must then only prove a *claim*, that
it is worth at least or at most so much, with a null window. Guesses steer this, but prove nothing.
"""

from typing import Any

from mustwin._core.compiled import inlined
from mustwin.ewn.search._state import CERTAIN

_CORRECTION = CERTAIN // 20  # How far past a failed claim the next guess lies.


@inlined
def guessed_sum(stones: Any, count: int) -> int:
    total = 0
    for place in range(1, count + 1):
        this, following = stones[place], stones[place + 1]
        total += this.own_faces * this.guess
        total += this.faces_with_next * max(this.guess, following.guess)
    return total


@inlined
def next_claim(stones: Any, moves: Any, count: int, goal: int, rising: bool) -> tuple[int, ...]:
    """The stone, move and window to search next, or stone 0 once the goal seems out of reach."""
    for place in range(1, count + 1):
        stone = stones[place]
        if stone.guess == _proven(stone, rising):
            continue
        margin = guessed_sum(stones, count) - goal
        if margin < 0 if rising else margin > 0:
            break
        share = abs(margin) // _open_faces(stones, place, count, rising)
        floor = stone.guess - share - 1 if rising else stone.guess + share
        if floor >= stone.low:
            for rank in range(stone.moves):
                if moves[place, stone.order[rank]].high > floor:
                    return place, stone.order[rank], floor, floor + 1
        stone.guess = _proven(stone, rising)
    return 0, 0, 0, 0


@inlined
def review_guess(stone: Any, move: Any, floor: int, rising: bool) -> None:
    if rising:
        stone.guess = stone.low if move.low > floor else max(stone.low, move.high - _CORRECTION)
    elif move.low > floor:
        stone.guess = min(stone.high, move.low + _CORRECTION)


@inlined
def _proven(stone: Any, rising: bool) -> Any:
    return stone.low if rising else stone.high


@inlined
def _open_faces(stones: Any, place: int, count: int, rising: bool) -> Any:
    """About how many faces hang on this stone and on the later ones with a claim to prove."""
    faces = stones[place - 1].faces_with_next * (stones[place].guess > stones[place - 1].guess)
    for later in range(place, count + 1):
        if stones[later].guess != _proven(stones[later], rising):
            faces += stones[later].own_faces + stones[later].faces_with_next
    return faces
