"""Plays a strategy against every legal reply.

A *threat* is an empty cell on which a side would complete its row. A stone can make threats only in
its own windows, so `_make_move` finds all new ones. Only replies that lose at once are skipped.
"""

from typing import Any

from mustwin.core.jit import Array, Numbers, Struct, as_int, compiled, field, inlined, subroutine
from mustwin.gobang.rules.board import BLACK, MOST_K, MOST_SIDE, WHITE, Rules, windows
from mustwin.gobang.tree_format import DEFAULT, FIRST_PAIR, FIRST_STEP, MOVE, PAIRS

_CELLS = MOST_SIDE**2
_EMPTY, _NONE, _SEVERAL = 2, -1, -2


class _Board(Struct):
    cells: int
    k: int
    is_exact: int  # Whether a row of more than k fails to win.
    stones: Numbers = field("u1", _CELLS + 1)  # The last stands for all beyond the edge.
    counts: Numbers = field("u1", (4 * _CELLS, 2))  # Stones, by window and colour.
    window_cells: Numbers = field("u2", (4 * _CELLS, MOST_K))
    window_ends: Numbers = field("u2", (4 * _CELLS, 2))  # The cells just before and after.
    through_count: Numbers = field("u1", _CELLS)
    through: Numbers = field("u2", (_CELLS, 4 * MOST_K))  # By cell, the windows that contain it.


def empty_board(rules: Rules) -> Any:
    boards = _Board.zeros(1)
    board = boards[0]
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
def strategy_wins(boards: Array[_Board], words: Numbers, line: Numbers, step: int) -> bool:
    """After an unfinished line, with Black to move."""
    board, black, white = boards[0], _NONE, _NONE
    for ply in range(len(line)):
        _make_move(board, line[ply], ply % 2)
    for window in range(len(board.counts)):
        black = _with_threat(board, window, BLACK, black)
        white = _with_threat(board, window, WHITE, white)
    wins = black != _NONE
    if not wins and _is_step(words, step):
        wins = _wins(board, words, step, as_int(words[step + MOVE]), as_int(white))
    for ply in range(len(line)):
        _undo_move(board, line[ply], ply % 2)
    return wins


@compiled
def _wins(board: _Board, words: Numbers, step: int, move: int, white_threat: int) -> bool:
    """Black, who has no threat, plays `move` and answers each reply as `step` says."""
    is_legal = 0 <= move < board.cells and board.stones[move] == _EMPTY
    if not is_legal or (white_threat != _NONE and white_threat != move):
        return False
    threat = _make_move(board, move, BLACK)
    wins, has_reply = True, threat == _SEVERAL
    for reply in range(max(threat, 0), board.cells if threat == _NONE else threat + 1):
        if wins and board.stones[reply] == _EMPTY:
            has_reply, counter = True, _make_move(board, reply, WHITE)
            after = _listed(words, step, reply)
            if after == 0 and counter != _NONE:  # Black blocks, and the step still stands.
                wins = _wins(board, words, step, counter, counter)
            else:
                after = after or as_int(words[step + DEFAULT])
                wins = _is_step(words, after)
                wins = wins and _wins(board, words, after, as_int(words[after + MOVE]), counter)
            _undo_move(board, reply, WHITE)
    _undo_move(board, move, BLACK)
    return wins and has_reply


@inlined
def _is_step(words: Numbers, step: int) -> bool:
    has_head = FIRST_STEP <= step <= len(words) - FIRST_PAIR
    return has_head and 0 <= 2 * words[step + PAIRS] <= len(words) - step - FIRST_PAIR


@inlined
def _listed(words: Numbers, step: int, reply: int) -> int:
    for pair in range(step + FIRST_PAIR, step + FIRST_PAIR + 2 * words[step + PAIRS], 2):
        if words[pair] == reply:
            return as_int(words[pair + 1])
    return as_int(0)


@subroutine
def _make_move(board: _Board, cell: int, colour: int) -> int:
    """Returns the threat that the stone makes, or _NONE, or _SEVERAL."""
    board.stones[cell], threat = colour, _NONE
    for number in range(board.through_count[cell]):
        window = board.through[cell, number]
        board.counts[window, colour] += 1
        threat = _with_threat(board, window, colour, threat)
    return threat


@inlined
def _undo_move(board: _Board, cell: int, colour: int) -> None:
    board.stones[cell] = _EMPTY
    for number in range(board.through_count[cell]):
        board.counts[board.through[cell, number], colour] -= 1


@inlined
def _with_threat(board: _Board, window: int, colour: int, threat: int) -> int:
    if board.counts[window, colour] != board.k - 1 or board.counts[window, 1 - colour]:
        return threat
    before, after = board.window_ends[window, 0], board.window_ends[window, 1]
    if board.is_exact and (board.stones[before] == colour or board.stones[after] == colour):
        return threat
    gap = 0
    for number in range(board.k):
        if board.stones[board.window_cells[window, number]] == _EMPTY:
            gap = as_int(board.window_cells[window, number])
    return gap if threat in (_NONE, gap) else _SEVERAL
