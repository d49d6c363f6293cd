"""Victory by continuous fours (VCF), and the replies that could spoil one."""

from mustwin.core.jit import as_int, compiled, inlined, subroutine
from mustwin.core.simd import lowest_bit
from mustwin.gobang.threats import moves
from mustwin.gobang.threats.board import (
    ATTACKER,
    BOTH,
    DEFENDER,
    MOST_FOURS,
    NONE,
    Board,
    fives,
    inlined_fives,
    windows_with,
)

_MOST_TRIES = 300


@compiled
def find_fours(board: Board, side: int) -> int:
    """Puts a win into `board.line` and returns its number of fours, or 0. `side` has no five.

    It may miss one: each four after the first must use the one before, or block a five.
    """
    for most in (1, 3, MOST_FOURS):
        board.fours_left, board.was_cut = _MOST_TRIES, False
        length = _extend(board, side, as_int(0), most)
        if length or not board.was_cut:
            return length
    return 0


@compiled
def _extend(board: Board, side: int, ply: int, most: int) -> int:
    forced, also_forced = inlined_fives(board, BOTH - side)
    if also_forced != NONE:
        return 0
    needed = forced if forced != NONE or ply == 0 else board.line[2 * ply - 2]
    board.stamp += 1
    stamp = board.stamp
    for first in range(0, board.windows, 64):
        bits = windows_with(board, first, side * (board.k - 2))
        while bits and board.fours_left > 0:
            window, bits = first + lowest_bit(bits), bits & bits - 1
            for number in range(board.k if _contains(board, window, needed) else 0):
                cell = as_int(board.window_cells[window, number])
                is_new = board.stones[cell] == 0 and board.marks[ply, cell] != stamp
                if not is_new or (forced != NONE and cell != forced):
                    continue
                board.marks[ply, cell], board.line[2 * ply] = stamp, cell
                board.fours_left -= 1
                moves.make_move(board, cell, side)
                block, other = inlined_fives(board, side)
                length = ply + 1 if other != NONE else 0
                if block != NONE and other == NONE and ply + 1 == most:
                    board.was_cut = True
                elif block != NONE and other == NONE:
                    board.line[2 * ply + 1] = block
                    moves.make_move(board, block, BOTH - side)
                    length = _extend(board, side, ply + 1, most)
                    moves.undo_move(board, block, BOTH - side)
                moves.undo_move(board, cell, side)
                if length:
                    return length
    return 0


@inlined
def _contains(board: Board, window: int, cell: int) -> bool:
    found = cell == NONE
    for number in range(board.k):
        found |= board.window_cells[window, number] == cell
    return found


@subroutine
def list_spoilers(board: Board, length: int) -> bool:
    """Whether the attacker's fours in `board.line` win if the defender passes first.

    If so, it has listed each *spoiler*: a reply on a cell that the fours use, or in a window where,
    with the forced blocks, it could give the defender a five. No other reply can stop them.
    """
    placed, wins = 0, False
    while placed < 2 * length and board.stones[board.line[placed]] == 0:
        moves.list_gaps(board, DEFENDER * (board.k - 2))
        moves.add_to_list(board, board.line[placed])
        moves.make_move(board, board.line[placed], ATTACKER)
        placed += 1
        block, other = fives(board, ATTACKER)
        if block == NONE or fives(board, DEFENDER)[0] != NONE:
            break
        moves.add_to_list(board, block)
        if other != NONE:
            moves.add_to_list(board, other)
            wins = True
            break
        if placed + 1 == 2 * length or block != board.line[placed]:
            break
        moves.make_move(board, block, DEFENDER)
        placed += 1
    for ply in range(placed):
        moves.undo_move(board, board.line[ply], DEFENDER if ply & 1 else ATTACKER)
    return wins
