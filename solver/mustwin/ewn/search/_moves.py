"""Lists a node's moves, with what is known of each without searching, most promising first."""

from typing import Any

from mustwin._core.compiled import inlined, subroutine
from mustwin._core.machine import count_bits, prefetch
from mustwin.ewn._packed import FACES, after_step, place_of, stone_set, target_of
from mustwin.ewn.search._leaves import at_horizon, estimate, table_entry, winning_faces
from mustwin.ewn.search._memo import fetch_early, key_of, recall, remember
from mustwin.ewn.search._state import CERTAIN, NETWORK, RACE, TO_THE_END
from mustwin.ewn.tables._lookup import read_scaled

# Below this `reach`, solving a position costs less than asking the network about its moves.
_REACH_FOR_NETWORK = 1e6


@inlined
def deeper(depth: int) -> int:
    return depth if depth == TO_THE_END else depth - 1


@inlined
def reach(state: Any, mover: int, waiter: int) -> float:
    """The number of ways to place the stones ahead of where they stand."""
    ways = 1.0
    for stone in range(6):
        ways *= (
            state.cells_ahead[place_of(mover, stone)] * state.cells_ahead[place_of(waiter, stone)]
        )
    return ways


@subroutine
def list_moves(tools: Any, stones: Any, moves: Any, mover: int, waiter: int, depth: int) -> int:
    """Returns the number of stones. All memory is asked for before any of it is read."""
    faces, count, previous = FACES[stone_set(mover)], 0, 0
    for stone in range(6):
        if faces[stone]:
            count += 1
            shared = count_bits(faces[stone] & previous)
            stones[count - 1].faces_with_next = shared
            stones[count - 1].own_faces -= shared
            stones[count].own_faces, previous = count_bits(faces[stone]) - shared, faces[stone]
            stones[count].moves = _step(tools, moves[count], mover, waiter, stone, deeper(depth))
    stones[count].faces_with_next = 0
    # An evaluator at the horizon need not see this threat, so only a deeper search may rely on it.
    ceiling = CERTAIN - CERTAIN // 6 * winning_faces(tools, waiter) if depth > 1 else CERTAIN
    for place in range(1, count + 1):
        stones[place].low = stones[place].high = 0
        for number in range(stones[place].moves):
            move = moves[place, number]
            _bound(tools, move, deeper(depth))
            if move.mover == waiter:
                move.high = max(min(move.high, ceiling), move.low)
            stones[place].low = max(stones[place].low, move.low)
            stones[place].high = max(stones[place].high, move.high)
    return count


@inlined
def _step(tools: Any, moves: Any, mover: int, waiter: int, stone: int, depth: int) -> int:
    state, count = tools.state, 0
    for direction in (2, 0, 1):
        target = target_of(state.board, place_of(mover, stone), direction)
        if target:
            move = moves[count]
            move.mover, move.waiter = after_step(state.board, mover, waiter, stone, target)
            if move.mover == 0:
                moves[0].mover = 0
                return 1
            count += 1
            move.handle = table_entry(tools, move.mover, move.waiter)
            if move.handle:
                prefetch(move.handle)
            elif depth or state.horizon == NETWORK:
                move.key = key_of(state, move.mover, move.waiter, depth)
                fetch_early(state, tools.memo, move.key, depth)
    return count


@inlined
def _bound(tools: Any, move: Any, depth: int) -> None:
    if move.mover == 0:
        low = high = 0
    elif move.handle:
        low = high = read_scaled(move.handle, CERTAIN)
    elif depth or tools.state.horizon == NETWORK:
        low, high = recall(tools.state, tools.memo, move.key, depth)
    else:  # Cheaper to compute than to look up.
        low = high = at_horizon(tools, move.mover, move.waiter)
    move.low, move.high = CERTAIN - high, CERTAIN - low


@inlined
def guide_for(state: Any, mover: int, waiter: int, depth: int) -> int:
    """The evaluator that orders a node's moves."""
    if depth == TO_THE_END:
        is_worth_it = state.board == 5 and reach(state, mover, waiter) >= _REACH_FOR_NETWORK
        return NETWORK if is_worth_it else RACE
    return RACE if depth == 1 and state.horizon == NETWORK else int(state.horizon)


@subroutine
def order_moves(tools: Any, stones: Any, moves: Any, count: int, guide: int, depth: int) -> None:
    for place in range(1, count + 1):
        _order_stone(tools, stones[place], moves[place], guide, deeper(depth))


@inlined
def _order_stone(tools: Any, stone: Any, moves: Any, guide: int, depth: int) -> None:
    for number in range(stone.moves):
        move = moves[number]
        move.merit = move.high
        if move.high > stone.low:
            guess = CERTAIN - _their_guess(tools, move, guide, depth)
            move.merit = min(max(guess, move.low), move.high)
        place = number
        while place and moves[stone.order[place - 1]].merit < move.merit:
            stone.order[place] = stone.order[place - 1]
            place -= 1
        stone.order[place] = number
    stone.guess = max(moves[stone.order[0]].merit, stone.low)


@inlined
def _their_guess(tools: Any, move: Any, guide: int, depth: int) -> Any:
    if guide != NETWORK or depth == TO_THE_END:
        return estimate(tools, guide, move.mover, move.waiter)
    low, high = recall(tools.state, tools.memo, move.key, 0)  # From the previous iteration.
    if low < high:
        low = estimate(tools, guide, move.mover, move.waiter)
        remember(tools.state, tools.memo, move.key, 0, low, low, 0)
    return low
