"""Victory by continuous threats (VCT): a depth-first proof-number search, on a graph in memory.

A *threat* is a four, or a move after which the attacker would win by fours if the defender passed.
The defender then tries each reply that could spoil that, which includes all its own fours. Where
few cells are left the search is *complete*: it tries every move, so its failures are proofs too.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mustwin.core.jit import as_int, compiled, inlined, subroutine
from mustwin.gobang.threats.board import (
    ATTACKER,
    CELLS,
    DEFENDER,
    NONE,
    add_to_list,
    begin_list,
    fives,
    lift,
    list_empty_cells,
    list_gaps,
    place,
)
from mustwin.gobang.threats.ordering import cannot_win, difficulty
from mustwin.gobang.threats.simulation import holds
from mustwin.gobang.threats.strategy import listed_after
from mustwin.gobang.threats.vcf import find_fours, list_spoilers
from mustwin.gobang.tree_format import AT_ONCE, MOVE

INFINITE = 1 << 40
UNEXPANDED = -1
_UNIT = 64  # The proof number of an ordinary position.
_REPLIES_TO_A_FOUR = 2  # There is only one, but most fours lead nowhere.

NODE = np.dtype(
    [
        *((name, "i8") for name in ("key", "proof", "disproof")),
        *((name, "i4") for name in ("first_edge", "edges", "next_alike")),
        ("guide", "i4"),  # A step that won in a like position, to try first.
        ("step", "i4"),  # That is known to win here.
    ],
    align=True,
)
EDGE = np.dtype([("move", "i4"), ("node", "i4")])
TALLY = np.dtype([(name, "i8") for name in ("nodes", "edges", "buckets", "is_complete")])


class Graph(NamedTuple):
    tally: Any
    nodes: Any
    edges: Any
    buckets: Any


@compiled
def start(boards: NDArray[Any], graph: Graph, words: Any, guide: int) -> int:
    """Empties the graph, and returns the node of the board, with the attacker to move."""
    tally = graph.tally[0]
    tally.nodes, tally.edges = 1, 0
    for bucket in range(tally.buckets):
        graph.buckets[bucket] = 0
    return _node_for(boards[0], graph, words, as_int(ATTACKER), guide)


@compiled
def deepen(boards: NDArray[Any], graph: Graph, words: Any, root: int) -> None:
    """Until the root is settled, the board's limit is reached, or the graph is full."""
    _visit(boards[0], graph, words, root, as_int(ATTACKER), as_int(INFINITE), as_int(INFINITE))


@compiled
def _visit(
    board: Any,
    graph: Graph,
    words: Any,
    number: int,
    side: int,
    most_proof: int,
    most_disproof: int,
) -> None:
    node, attacks = graph.nodes[number], side == ATTACKER
    if node.edges == UNEXPANDED and node.proof and node.disproof:
        tally = graph.tally[0]
        if tally.nodes + CELLS > len(graph.nodes) or tally.edges + CELLS > len(graph.edges):
            board.limit = 0
            return
        _expand(board, graph, words, node, side)
    while node.proof and node.disproof:
        # The mover needs one child, and the other side all.
        best, least, second, total = 0, INFINITE, INFINITE, 0
        for edge in range(node.first_edge, node.first_edge + node.edges):
            child = graph.nodes[graph.edges[edge].node]
            own, other = (child.proof, child.disproof) if attacks else (child.disproof, child.proof)
            total += other
            if own < least:
                best, least, second = edge, own, least
            else:
                second = min(second, own)
        total = INFINITE if least == 0 else min(total, INFINITE - 1)
        node.proof, node.disproof = (least, total) if attacks else (total, least)
        if (
            node.proof >= most_proof
            or node.disproof >= most_disproof
            or board.visited >= board.limit
        ):
            return
        move, next_number = as_int(graph.edges[best].move), as_int(graph.edges[best].node)
        child, patience = graph.nodes[next_number], second + second // 2 + 1
        if attacks:
            limits = min(most_proof, patience), most_disproof - total + child.disproof
        else:
            limits = most_proof - total + child.proof, min(most_disproof, patience)
        place(board, move, side)
        _visit(board, graph, words, next_number, ATTACKER + DEFENDER - side, limits[0], limits[1])
        lift(board, move, side)


@subroutine
def _expand(board: Any, graph: Graph, words: Any, node: Any, side: int) -> None:
    tally, top, other = graph.tally[0], board.top, ATTACKER + DEFENDER - side
    board.visited += 1
    is_forced = _list_moves(board, side, tally.is_complete)
    node.first_edge, node.edges = tally.edges, 0
    for number in range(top, board.top):
        move, guide = board.stack[number], as_int(node.guide)
        place(board, move, side)
        if guide and side == ATTACKER and not is_forced and words[guide + MOVE] != move:
            guide = 0
        elif guide and side == DEFENDER:
            # After a four that the guide does not know, it applies again.
            is_four = fives(board, DEFENDER)[0] != NONE
            guide = listed_after(words, guide, move) or guide * is_four
        child = _node_for(board, graph, words, other, guide)
        lift(board, move, side)
        wanted, unwanted = graph.nodes[child].proof, graph.nodes[child].disproof
        if side == DEFENDER or unwanted:
            graph.edges[tally.edges].move, graph.edges[tally.edges].node = move, child
            tally.edges, node.edges = tally.edges + 1, node.edges + 1
        if (wanted if side == ATTACKER else unwanted) == 0:
            break
    board.top = top


@inlined
def _list_moves(board: Any, side: int, is_complete: bool) -> bool:
    """Returns whether the move is forced."""
    block = fives(board, ATTACKER + DEFENDER - side)[0]
    length = find_fours(board, as_int(ATTACKER)) if block == NONE and side == DEFENDER else 0
    begin_list(board)
    if block != NONE:
        add_to_list(board, block)
    elif length:
        list_spoilers(board, length)
    elif is_complete:
        list_empty_cells(board)
    else:
        list_gaps(board, ATTACKER * (board.k - 2))
        list_gaps(board, ATTACKER * (board.k - 3))
    return bool(block != NONE)


@subroutine
def _node_for(board: Any, graph: Graph, words: Any, side: int, guide: int) -> int:
    tally = graph.tally[0]
    bucket = board.key & tally.buckets - 1
    number = as_int(graph.buckets[bucket])
    while number and graph.nodes[number].key != board.key:
        number = as_int(graph.nodes[number].next_alike)
    if number:
        return int(number)
    number = tally.nodes
    node = graph.nodes[number]
    node.key, node.edges, node.guide, node.step = board.key, UNEXPANDED, guide, 0
    if side == ATTACKER:
        proof, disproof = _before_attack(board, words, node, tally.is_complete)
    else:
        proof, disproof = _before_defence(board, guide, tally.is_complete)
    node.proof, node.disproof = proof, disproof
    node.next_alike, graph.buckets[bucket] = graph.buckets[bucket], number
    tally.nodes += 1
    return int(number)


@inlined
def _before_attack(board: Any, words: Any, node: Any, is_complete: bool) -> tuple[int, int]:
    if fives(board, ATTACKER)[0] != NONE:
        node.step = AT_ONCE
    elif fives(board, DEFENDER)[1] != NONE or (is_complete and cannot_win(board, ATTACKER, True)):
        return INFINITE, 0
    elif not find_fours(board, as_int(ATTACKER)):
        if not holds(board, words, as_int(node.guide)):
            return int(_UNIT * difficulty(board)) + 1, _UNIT
        node.step = node.guide
    return 0, INFINITE


@inlined
def _before_defence(board: Any, guide: int, is_complete: bool) -> tuple[int, int]:
    block, other = fives(board, ATTACKER)
    if fives(board, DEFENDER)[0] != NONE or board.empty == 0:
        return INFINITE, 0
    if other != NONE:
        return 0, INFINITE
    if is_complete and cannot_win(board, ATTACKER, False):
        return INFINITE, 0
    replies = _REPLIES_TO_A_FOUR
    if block == NONE:
        if is_complete and find_fours(board, as_int(DEFENDER)):
            return INFINITE, 0
        length = find_fours(board, as_int(ATTACKER))
        if length == 0 and not is_complete:
            return INFINITE, 0
        top = begin_list(board)
        list_spoilers(board, length)
        replies, board.top = board.top - top if length else board.empty, top
    return 1 if guide else int(_UNIT * replies * difficulty(board)) + 1, _UNIT
