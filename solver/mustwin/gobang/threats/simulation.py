"""Whether a strategy that won in one position also wins in another.

Where the default is a win by fours, only the replies that could spoil it are played.
"""

from typing import Any

from mustwin.core.jit import as_int, compiled, inlined
from mustwin.gobang.threats.board import (
    ATTACKER,
    DEFENDER,
    MOST_FOURS,
    NONE,
    add_to_list,
    begin_list,
    fives,
    lift,
    list_empty_cells,
    place,
)
from mustwin.gobang.threats.strategy import listed_after
from mustwin.gobang.threats.vcf import list_spoilers
from mustwin.gobang.tree_format import DEFAULT, FIRST_PAIR, FIRST_STEP, MOVE, PAIRS


@compiled
def holds(board: Any, words: Any, step: int) -> bool:
    """With the attacker to move, who has no five. A strategy too large to check does not hold."""
    board.steps_left = board.most_steps
    return step >= FIRST_STEP and _holds(board, words, step, as_int(words[step + MOVE]))


@compiled
def _holds(board: Any, words: Any, step: int, move: int) -> bool:
    board.steps_left -= 1
    if board.stones[move] or board.steps_left < 0:
        return False
    place(board, move, ATTACKER)
    start, wins = board.top, False
    if fives(board, DEFENDER)[0] == NONE:
        wins = _list_replies(board, words, step)
    for number in range(start, board.top):
        if wins:
            reply = board.stack[number]
            place(board, reply, DEFENDER)
            after, counter = listed_after(words, step, reply), fives(board, DEFENDER)[0]
            if after == 0 and counter != NONE:
                wins = _holds(board, words, step, counter)
            else:
                after = after or as_int(words[step + DEFAULT])
                wins = after != 0 and _holds(board, words, after, as_int(words[after + MOVE]))
            lift(board, reply, DEFENDER)
    board.top = start
    lift(board, move, ATTACKER)
    return wins


@inlined
def _list_replies(board: Any, words: Any, step: int) -> bool:
    """Those that must be played. False if the step has failed already."""
    begin_list(board)
    block, other = fives(board, ATTACKER)
    if block != NONE:
        if other == NONE:
            add_to_list(board, block)
        return True
    if words[step + DEFAULT] == 0:
        list_empty_cells(board)
        return bool(board.empty > 0)
    # A listed reply takes its own step, even where the default would do.
    for pair in range(step + FIRST_PAIR, step + FIRST_PAIR + 2 * words[step + PAIRS], 2):
        if board.stones[words[pair]] == 0:
            add_to_list(board, words[pair])
    return list_spoilers(board, _unpack_fours(board, words, words[step + DEFAULT]))


@inlined
def _unpack_fours(board: Any, words: Any, step: int) -> int:
    for length in range(MOST_FOURS):
        board.line[2 * length] = words[step + MOVE]
        if words[step + PAIRS] != 1:
            return length + 1
        board.line[2 * length + 1], step = words[step + FIRST_PAIR], words[step + FIRST_PAIR + 1]
    return MOST_FOURS
