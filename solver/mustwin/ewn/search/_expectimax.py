"""Expectimax with Star1 and Star2 pruning, for the exact solver and for search alike.

A stone is worth its best move, and a face of the die the better of the one or two stones that it
offers. So a node keeps bounds for each stone rather than for each face, and no move is searched
twice. Each stone's most promising move comes first (Star2), and every move is searched only within
the window in which it could still matter (Star1).
"""

from typing import Any, NamedTuple

from numpy.typing import NDArray

from mustwin._core.compiled import compiled
from mustwin._core.machine import start_of
from mustwin.ewn.search._claims import guessed_sum, next_claim, review_guess
from mustwin.ewn.search._leaves import at_horizon, cannot_finish, table_entry
from mustwin.ewn.search._memo import key_of, recall, remember
from mustwin.ewn.search._moves import deeper, guide_for, list_moves, order_moves, reach
from mustwin.ewn.search._state import CAUTIOUS, CERTAIN, TO_THE_END
from mustwin.ewn.search._windows import mean, narrow, next_in_turn, sums
from mustwin.ewn.tables._lookup import read_scaled

_CLAIMS_A_STONE = 4  # After so many tries, the guesses are not worth following.


class Tools(NamedTuple):
    state: Any
    tables: Any  # The view.
    race: Any
    network: Any
    memo: Any


@compiled
def search(
    arrays: Any, stones: Any, moves: Any, mover: int, waiter: int, depth: int, alpha: int, beta: int
) -> tuple[int, int]:
    """Bounds on the mover's chance. `arrays` holds an array for each of `Tools`.

    They are always true. Unless the node limit stops the search, they also meet, or the upper one
    is at most `alpha`, or the lower one at least `beta`.
    """
    tools = Tools(arrays[0][0], arrays[1][0], arrays[2][0], arrays[3][0], start_of(arrays[4]))
    handle = table_entry(tools, mover, waiter)
    if handle:
        return read_scaled(handle, CERTAIN), read_scaled(handle, CERTAIN)
    if tools.state.node_limit <= tools.state.nodes:
        return 0, CERTAIN
    key = key_of(tools.state, mover, waiter, depth)
    return _visit(tools, stones, moves, mover, waiter, key, depth, alpha, beta)


@compiled
def reach_of(states: NDArray[Any], mover: int, waiter: int) -> float:
    return reach(states[0], mover, waiter)


@compiled
def _visit(
    tools: Tools,
    stack: Any,
    move_stack: Any,
    mover: int,
    waiter: int,
    key: int,
    depth: int,
    alpha: int,
    beta: int,
) -> tuple[int, int]:
    state, nodes_before = tools.state, tools.state.nodes
    if state.horizon == CAUTIOUS and depth != TO_THE_END:
        prover, other = (mover, waiter) if depth & 1 else (waiter, mover)
        if cannot_finish(tools, prover, other, depth + 1 >> 1):
            return (0, 0) if depth & 1 else (CERTAIN, CERTAIN)
    low, high = recall(state, tools.memo, key, depth)
    if low == high or low >= beta or high <= alpha:
        return low, high
    state.nodes += 1
    if depth == 0:
        low = at_horizon(tools, mover, waiter)
        remember(state, tools.memo, key, depth, low, low, 0)
        return low, low

    stones, moves = stack[0], move_stack[0]
    count = list_moves(tools, stones, moves, mover, waiter, depth)
    # Sums over the six faces: the bounds so far, and those that would settle the node.
    least, most = sums(stones, count)
    too_low, enough = 6 * max(alpha, low), 6 * min(beta, high)
    claims_left, rising = 0, False
    if most > too_low and least < enough and least < most:
        order_moves(tools, stones, moves, count, guide_for(state, mover, waiter, depth), depth)
        rising = guessed_sum(stones, count) > enough
        claims_left = _CLAIMS_A_STONE * count if depth > 1 and beta - alpha < CERTAIN else 0
    while most > too_low and least < enough and least < most and state.nodes < state.node_limit:
        place = number = floor = ceiling = 0
        if claims_left:
            goal = enough if rising else too_low
            place, number, floor, ceiling = next_claim(stones, moves, count, goal, rising)
        claims_left = claims_left - 1 if place else 0
        if not place:
            fall, rise = too_low - most, enough - least
            place, number, floor, ceiling = next_in_turn(stones, moves, count, fall, rise)
        move = moves[place, number]
        their_low, their_high = _visit(
            tools,
            stack[1:],
            move_stack[1:],
            move.mover,
            move.waiter,
            move.key,
            deeper(depth),
            CERTAIN - ceiling,
            CERTAIN - floor,
        )
        narrow(stones[place], moves[place], move, CERTAIN - their_high, CERTAIN - their_low)
        review_guess(stones[place], move, floor, rising)
        least, most = sums(stones, count)

    # A rounded table entry and a search of the same position can disagree by the table's error.
    low, high = min(max(low, mean(least)), high), max(min(high, mean(most)), low)
    remember(state, tools.memo, key, depth, low, high, state.nodes - nodes_before)
    return low, high
