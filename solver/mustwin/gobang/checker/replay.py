"""Plays a strategy against every legal reply.

A *threat* is an empty cell on which a side would complete its row. A stone can make threats only in
its own windows, so `_place` finds all new ones. Only replies that lose at once are skipped.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mustwin.core.jit import as_int, compiled, inlined, subroutine
from mustwin.gobang.rules.board import BLACK, MOST_K, MOST_SIDE, WHITE, Rules, windows
from mustwin.gobang.tree_format import DEFAULT, FIRST_PAIR, FIRST_STEP, MOVE, PAIRS

_CELLS = MOST_SIDE**2
_EMPTY, _NONE, _SEVERAL = 2, -1, -2

_BOARD = np.dtype(
    [
        *((name, "i8") for name in ("cells", "k", "is_exact")),
        ("stones", "u1", _CELLS + 1),  # The last stands for all beyond the edge.
        ("counts", "u1", (4 * _CELLS, 2)),  # By window and colour.
        ("window_cells", "u2", (4 * _CELLS, MOST_K)),
        ("window_ends", "u2", (4 * _CELLS, 2)),
        ("through_count", "u1", _CELLS),
        ("through", "u2", (_CELLS, 4 * MOST_K)),
    ],
    align=True,
)


def empty_board(rules: Rules) -> NDArray[np.void]:
    boards = np.zeros(1, _BOARD)
    board: Any = boards[0]
    board["cells"], board["k"] = rules.cells, rules.k
    board["is_exact"], board["stones"] = rules.needs_exactly_k(BLACK), _EMPTY
    for number, (cells, ends) in enumerate(windows(rules)):
        board["window_cells"][number, : rules.k] = cells
        board["window_ends"][number] = (*ends, _CELLS, _CELLS)[:2]
        for cell in cells:
            board["through"][cell, board["through_count"][cell]] = number
            board["through_count"][cell] += 1
    return boards


@compiled
def strategy_wins(
    boards: NDArray[Any], words: NDArray[np.int32], line: NDArray[np.int64], step: int
) -> bool:
    """After an unfinished line, with Black to move."""
    board, black, white = boards[0], _NONE, _NONE
    for ply in range(len(line)):
        _place(board, line[ply], ply % 2)
    for window in range(len(board.counts)):
        black = _with_threat(board, window, BLACK, black)
        white = _with_threat(board, window, WHITE, white)
    wins = black != _NONE
    if not wins and _is_step(words, step):
        wins = _wins(board, words, step, as_int(words[step + MOVE]), as_int(white))
    for ply in range(len(line)):
        _lift(board, line[ply], ply % 2)
    return wins


@compiled
def _wins(board: Any, words: Any, step: int, move: int, white_threat: int) -> bool:
    """Black, who has no threat, plays `move` and answers each reply as `step` says."""
    is_legal = 0 <= move < board.cells and board.stones[move] == _EMPTY
    if not is_legal or (white_threat != _NONE and white_threat != move):
        return False
    threat = _place(board, move, BLACK)
    wins, has_reply = True, threat == _SEVERAL
    for reply in range(max(threat, 0), board.cells if threat == _NONE else threat + 1):
        if wins and board.stones[reply] == _EMPTY:
            has_reply, counter = True, _place(board, reply, WHITE)
            after = _listed(words, step, reply)
            if after == 0 and counter != _NONE:  # Black blocks, and the step still stands.
                wins = _wins(board, words, step, counter, counter)
            else:
                after = after or as_int(words[step + DEFAULT])
                wins = _is_step(words, after)
                wins = wins and _wins(board, words, after, as_int(words[after + MOVE]), counter)
            _lift(board, reply, WHITE)
    _lift(board, move, BLACK)
    return wins and has_reply


@inlined
def _is_step(words: Any, step: Any) -> Any:
    has_head = FIRST_STEP <= step <= len(words) - FIRST_PAIR
    return has_head and 0 <= 2 * words[step + PAIRS] <= len(words) - step - FIRST_PAIR


@inlined
def _listed(words: Any, step: int, reply: int) -> Any:
    for pair in range(step + FIRST_PAIR, step + FIRST_PAIR + 2 * words[step + PAIRS], 2):
        if words[pair] == reply:
            return as_int(words[pair + 1])
    return as_int(0)


@subroutine
def _place(board: Any, cell: int, colour: int) -> int:
    """Returns the threat that the stone makes, or _NONE, or _SEVERAL."""
    board.stones[cell], threat = colour, _NONE
    for number in range(board.through_count[cell]):
        window = board.through[cell, number]
        board.counts[window, colour] += 1
        threat = _with_threat(board, window, colour, threat)
    return threat


@inlined
def _lift(board: Any, cell: int, colour: int) -> None:
    board.stones[cell] = _EMPTY
    for number in range(board.through_count[cell]):
        board.counts[board.through[cell, number], colour] -= 1


@inlined
def _with_threat(board: Any, window: int, colour: int, threat: int) -> int:
    if board.counts[window, colour] != board.k - 1 or board.counts[window, 1 - colour]:
        return threat
    before, after = board.window_ends[window, 0], board.window_ends[window, 1]
    if board.is_exact and (board.stones[before] == colour or board.stones[after] == colour):
        return threat
    gap = 0
    for place in range(board.k):
        if board.stones[board.window_cells[window, place]] == _EMPTY:
            gap = as_int(board.window_cells[window, place])
    return gap if threat in (_NONE, gap) else _SEVERAL
