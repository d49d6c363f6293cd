"""Grows the tree on many threads, in passes that each answer more of White's replies."""

import functools
import threading
from collections.abc import Callable

from mustwin.core.clock import MustStop
from mustwin.core.threads import share_out
from mustwin.gobang.proof import expansion
from mustwin.gobang.proof.selection import LEAST_REPLIES, KnownWins, Selector
from mustwin.gobang.proof.tree import Node, Tree
from mustwin.gobang.rules.board import Line
from mustwin.gobang.threats.searcher import CANNOT_WIN, Searcher
from mustwin.gobang.tree_format import IN_THE_TREE, NO_WIN, UNKNOWN, Stored

_WIDTHS = (LEAST_REPLIES, 32)  # And then all.
_POLL_SECONDS = 0.02
_BYTES_A_NODE, _BYTES_A_NODE_AND_CELL, _BYTES_A_WORD = 1200, 12, 14  # With the copy for a save.


class Prover:
    def __init__(self, tree: Tree, line: Line) -> None:
        self.tree, self.root = tree, tree.node_of(line)
        if tree.rules.key(line) not in map(tree.rules.key, tree.roots):
            tree.roots.append(line)
        self._known_wins = KnownWins()
        self._selector = Selector(tree, self._known_wins)
        self._changed = threading.Condition()

    @property
    def width(self) -> int:
        return self._selector.width

    @property
    def bytes_used(self) -> int:
        a_node = _BYTES_A_NODE + _BYTES_A_NODE_AND_CELL * self.tree.rules.cells
        return len(self.tree.nodes) * a_node + len(self.tree.store.words) * _BYTES_A_WORD

    def stored(self) -> Stored:
        with self._changed:
            return self.tree.stored()

    def run(self, jobs: int, must_stop: MustStop, on_pass: Callable[[], None]) -> None:
        searchers = [Searcher(self.tree.rules, self.tree.store) for _ in range(jobs)]
        try:
            for width in (*_WIDTHS, self.tree.rules.cells):
                if self.root.result != UNKNOWN or must_stop():
                    return
                with self._changed:
                    self._selector.widen(width)
                if self.root.cost and self.root.result == UNKNOWN:
                    on_pass()
                    share_out(self._work, iter(searchers), jobs, must_stop)
        finally:
            with self._changed:
                self.tree.settle_all()

    def _work(self, searcher: Searcher, must_stop: MustStop) -> None:
        def is_over() -> bool:
            return must_stop() or self.root.cost == 0 or self.root.result != UNKNOWN

        while not is_over():
            with self._changed:
                to_work = functools.partial(self._selector.path_to_work, self.root)
                path = to_work(False) or to_work(False) or to_work(True)
                if path is None:
                    self._changed.wait(_POLL_SECONDS)
                    continue
                path[0].is_busy = True
            record = (self._attack if path[0].is_black else self._examine)(
                searcher, path[0], is_over
            )
            with self._changed:
                record()
                path[0].is_busy = False
                for node in path:
                    self._selector.update(node)
                self._changed.notify()

    def _attack(self, searcher: Searcher, node: Node, must_stop: MustStop) -> Callable[[], None]:
        """Returns what records the result."""
        known = [self._known_wins.move_for(node, same) for same in (True, False)]
        is_hopeful = known[0] is None and not node.children
        strategy, moves = expansion.attack(searcher, node, is_hopeful, must_stop)
        first = [move for move in known if move in moves]
        # The last winner among all replies is a poor guess where this reply is a close one.
        if known[0] is None and node.line[-1:] and _is_close(searcher, node):
            first = []
        ordered = [move for move in dict.fromkeys(first + moves) if move is not None]

        def record() -> None:
            if strategy == CANNOT_WIN:
                node.result = NO_WIN
            elif strategy > 0:
                node.strategy = strategy
            elif not must_stop():
                node.untried = ordered[::-1]

        return record

    def _examine(self, searcher: Searcher, node: Node, must_stop: MustStop) -> Callable[[], None]:
        with self._changed:
            count, alike = self._selector.replies_wanted(node), self._known_wins.like(node)
        if node.threat is None:
            node.threat = expansion.threat(searcher, node, alike, must_stop)
            if not (node.threat or node.examined or searcher.is_complete):
                return lambda: None  # It now looks costly, and may never be chosen again.
        answers = expansion.examine(searcher, node, count, alike, must_stop)

        def record() -> None:
            if answers is None:
                node.result = NO_WIN
            for reply, answer in (answers or {}).items():
                if answer == IN_THE_TREE:
                    self.tree.link(node, reply)
                else:
                    node.answer(reply, answer)

        return record


def _is_close(searcher: Searcher, node: Node) -> bool:
    row, column = divmod(node.line[-1], searcher.rules.columns)
    black = (divmod(cell, searcher.rules.columns) for cell in node.line[::2])
    return any(max(abs(row - y), abs(column - x)) <= 2 for y, x in black)
