"""Turns a proof in the graph into a strategy."""

from typing import Any

from numpy.typing import NDArray

from mustwin.core.jit import as_int, compiled, subroutine
from mustwin.gobang.threats.board import ATTACKER, DEFENDER, NONE, fives, lift, place
from mustwin.gobang.threats.simulation import holds
from mustwin.gobang.threats.strategy import FULL, add_step
from mustwin.gobang.threats.vcf import find_fours
from mustwin.gobang.threats.vct import UNEXPANDED, Graph


@compiled
def extract(boards: NDArray[Any], graph: Graph, words: Any, index: Any, number: int) -> int:
    """The step for a proven node with the attacker to move. After FULL, it can be called again."""
    board, node = boards[0], graph.nodes[number]
    if node.step > 0:
        return as_int(node.step)
    if node.edges == UNEXPANDED:
        return _store_fours(board, words, index)
    edge = node.first_edge
    while graph.nodes[graph.edges[edge].node].proof:
        edge += 1
    move, defence = as_int(graph.edges[edge].move), graph.nodes[graph.edges[edge].node]
    place(board, move, ATTACKER)
    default = _store_fours(board, words, index) if fives(board, ATTACKER)[0] == NONE else 0
    top, is_full = board.top, default == FULL
    for edge in range(defence.first_edge, defence.first_edge + defence.edges):
        reply = as_int(graph.edges[edge].move)
        place(board, reply, DEFENDER)
        if fives(board, DEFENDER)[0] != NONE or not holds(board, words, default):
            step = extract(boards, graph, words, index, as_int(graph.edges[edge].node))
            board.stack[board.top], board.stack[board.top + 1] = reply, step
            board.top += 2
            is_full |= step == FULL
        lift(board, reply, DEFENDER)
        if is_full:
            break
    lift(board, move, ATTACKER)
    step = FULL if is_full else add_step(words, index, move, default, board.stack[top : board.top])
    board.top, node.step = top, step
    return step


@subroutine
def _store_fours(board: Any, words: Any, index: Any) -> int:
    """The attacker's win by fours, or 0 if there is none."""
    step, pair = 0, board.stack[board.top : board.top + 2]
    for ply in range(find_fours(board, as_int(ATTACKER)) - 1, -1, -1):
        pair[0], pair[1] = board.line[2 * ply + 1], step
        step = add_step(words, index, board.line[2 * ply], 0, pair[: 2 if step else 0])
        if step == FULL:
            break
    return step
