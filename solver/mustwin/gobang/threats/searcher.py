"""One thread's threat search, driven from Python."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mustwin.core.deadline import MustStop
from mustwin.core.jit import Array, Numbers, compiled
from mustwin.gobang.rules.board import BLACK, Line, Rules
from mustwin.gobang.threats.board import ATTACKER, DEFENDER, NONE, Board, fives, new_board
from mustwin.gobang.threats.moves import set_up
from mustwin.gobang.threats.ordering import list_merits
from mustwin.gobang.threats.strategy import FULL, StrategyStore, Words, holds
from mustwin.gobang.threats.vcf import find_fours
from mustwin.gobang.threats.vct import Edge, Graph, Node, Tally, deepen, extract
from mustwin.gobang.tree_format import AT_ONCE

# Instead of a strategy.
NOT_FOUND, NO_THREATS_WIN, CANNOT_WIN = 0, -2, -3

MOST_EMPTY_IF_COMPLETE = 32
GRAPH_NODES = 1 << 21
_VISITS_A_SLICE = 200  # A few milliseconds.
_MOST_REPLAYED = 30_000_000  # Steps played times cells: a bound on the checker's work on a leaf.


class Searcher:
    def __init__(self, rules: Rules, store: StrategyStore) -> None:
        self.rules, self.store, self.boards = rules, store, new_board(rules)
        self.board: Any = self.boards[0]
        self.board["most_steps"] = _MOST_REPLAYED // rules.cells
        nodes, edges = Node.zeros(GRAPH_NODES), Edge.zeros(2 * GRAPH_NODES)
        self._graph: Any = Graph(Tally.zeros(1), nodes, edges, np.zeros(GRAPH_NODES // 2, "i4"))

    def set_up(self, line: Line, attacker: int) -> None:
        """`attacker` is a colour."""
        exact = self.rules.needs_exactly_k
        self.board["is_exact"][:2] = exact(attacker), exact(1 - attacker)
        set_up(self.boards, np.array(line, np.int64), DEFENDER if attacker else ATTACKER)

    @property
    def is_complete(self) -> bool:
        return bool(self.board["empty"] <= MOST_EMPTY_IF_COMPLETE)

    def five(self, side: int) -> int | None:
        cell = _five(self.boards, side)
        return None if cell == NONE else cell

    def wins_by_fours(self, side: int) -> bool:
        """Whether that side would win by VCF, if it had the move."""
        return self.five(side) is not None or _has_fours(self.boards, side)

    def ranked(self, side: int, caution: int) -> list[int]:
        """The empty cells, best first."""
        merits = np.empty(self.rules.cells, np.int64)
        list_merits(self.boards, side, caution, merits)
        cells: list[int] = np.argsort(-merits, kind="stable")[: self.board["empty"]].tolist()
        return cells

    def first_that_holds(self, steps: Sequence[int]) -> int:
        return _first_that_holds(self.boards, self.store.words, np.array(steps, np.int64))

    def attack(self, visits: int, must_stop: MustStop, guide: int = 0) -> int:
        """The attacker's winning strategy, if it is to move, or else why there is none."""
        graph, board, is_complete = self._graph, self.board, self.is_complete
        buckets = min(1 << (8 * visits).bit_length(), len(graph.buckets))
        graph.tally[0] = 1, 0, buckets, is_complete  # Node 0 stands for none.
        graph.buckets[:buckets] = board["visited"] = board["limit"] = 0
        root = deepen(self.boards, graph, self.store.words, guide)
        node = graph.nodes[root]
        while node["proof"] and node["disproof"]:
            if board["visited"] >= visits or must_stop():
                return NOT_FOUND
            board["limit"] = min(board["visited"] + _VISITS_A_SLICE, visits)
            deepen(self.boards, graph, self.store.words, guide)
            if not board["limit"]:  # The graph is full.
                return NOT_FOUND
        if node["proof"]:
            return CANNOT_WIN if is_complete else NO_THREATS_WIN
        return int(node["step"]) or self._strategy_of(root)

    def _strategy_of(self, root: int) -> int:
        store, graph = self.store, self._graph
        with store.lock:
            while (step := extract(self.boards, graph, store.words, store.index, root)) == FULL:
                store.grow()
        # Simulating it refuses one too large to check, or one that rests on a hash collision.
        return self.first_that_holds([step])


def warm_up() -> None:
    """Compiles or loads all the code. Call it in the main thread, where Ctrl-C can interrupt it."""
    searcher = Searcher(Rules(), StrategyStore())
    searcher.set_up(searcher.rules.read_cells("h8 a1 i8 a15 h9 o1"), BLACK)
    searcher.attack(_VISITS_A_SLICE, lambda: False)
    searcher.wins_by_fours(ATTACKER)
    searcher.ranked(ATTACKER, 0)


@compiled
def _five(boards: Array[Board], side: int) -> int:
    return fives(boards[0], side)[0]


@compiled
def _has_fours(boards: Array[Board], side: int) -> bool:
    return find_fours(boards[0], side) > 0


@compiled
def _first_that_holds(boards: Array[Board], words: Words, steps: Numbers) -> int:
    if fives(boards[0], ATTACKER)[0] != NONE:
        return AT_ONCE
    for step in steps:
        if holds(boards[0], words, step):
            return int(step)
    return NOT_FOUND
