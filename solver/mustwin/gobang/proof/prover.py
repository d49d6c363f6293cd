"""Grows the tree on many threads, in passes that each answer more of the defender's replies.

A thread selects a node under the lock, searches it without, and records the result under the lock.
"""

import threading
from collections.abc import Callable

from mustwin.core.deadline import MustStop
from mustwin.core.threads import share_out
from mustwin.gobang.proof.selection import LEAST_REPLIES, Selector
from mustwin.gobang.proof.tree import Node, Tree
from mustwin.gobang.rules.board import PASS, Line
from mustwin.gobang.threats.board import ATTACKER, DEFENDER
from mustwin.gobang.threats.searcher import CANNOT_WIN, Searcher
from mustwin.gobang.tree_format import AT_ONCE, IN_THE_TREE, NO_WIN, NOT_EXAMINED, UNKNOWN, Stored

_WIDTHS = (LEAST_REPLIES, 32)  # How many replies a pass answers. The last answers all.
_POLL_SECONDS = 0.02
_BYTES_A_NODE, _BYTES_A_NODE_AND_CELL, _BYTES_A_WORD = 1200, 12, 14  # With the copy for a save.
# Stop examining a node once so many replies resist the threat search and need nodes of their own:
# if one of them refutes the move, work on the other replies would be wasted.
_ENOUGH_OPEN_REPLIES = 3
_RECENT_STRATEGIES = 6
_QUICK_VISITS, _DEEP_VISITS, _COMPLETE_VISITS = 6000, 30_000, 200_000
_THREAT_VISITS = 2000
_ATTACKERS_CAUTION, _DEFENDERS_CAUTION = 3, 4


class Prover:
    def __init__(self, tree: Tree, line: Line) -> None:
        self.tree, self.root = tree, tree.add_root(line)
        self.selector, self._changed = Selector(tree), threading.Condition()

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
                    self.selector.widen(width)
                if self.root.cost and self.root.result == UNKNOWN:
                    on_pass()
                    share_out(self._work, iter(searchers), jobs, must_stop)
        finally:
            with self._changed:
                self.tree.settle_all()

    def _work(self, searcher: Searcher, must_stop: MustStop) -> None:
        root, select = self.root, self.selector.path_to_work

        def is_over() -> bool:
            return must_stop() or root.cost == 0 or root.result != UNKNOWN

        while not is_over():
            with self._changed:
                # A failed descent updates costs, so try twice before taking second-best moves.
                path = select(root, False) or select(root, False) or select(root, True)
                if path is None:
                    self._changed.wait(_POLL_SECONDS)
                    continue
                path[0].is_busy = True
            search = self._attack if path[0].attacks else self._examine
            record = search(searcher, path[0], is_over)
            with self._changed:
                record()
                path[0].is_busy = False
                for node in path:
                    self.selector.update(node)
                self._changed.notify()

    def _attack(self, searcher: Searcher, node: Node, must_stop: MustStop) -> Callable[[], None]:
        """Like `_examine`, it returns a function that records the result."""
        known = [self.selector.known_wins.move_for(node, same) for same in (True, False)]
        is_hopeful = known[0] is None and not node.children
        strategy, moves = _search_attack(searcher, node, is_hopeful, must_stop)
        first = [move for move in known if move in moves]
        # A move that won after another reply is a poor guess if this one is near the attack.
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
            count, alike = self.selector.replies_wanted(node), self.selector.known_wins.like(node)
        if node.threat is None:
            node.threat = _search_threat(searcher, node, alike, must_stop)
            if not (node.threat or node.examined or searcher.is_complete):
                return lambda: None  # With no threat it is costly, so select anew before more work.
        answers = _answer_replies(searcher, node, count, alike, must_stop)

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
    stones = (
        divmod(cell, searcher.rules.columns) for cell in set(node.line[node.attacker :: 2]) - {PASS}
    )
    return any(max(abs(row - y), abs(column - x)) <= 2 for y, x in stones)


def _search_attack(
    searcher: Searcher, node: Node, is_hopeful: bool, must_stop: MustStop
) -> tuple[int, list[int]]:
    """The attacker's strategy, or why there is none, and the attacker's moves, best first."""
    searcher.set_up(node.line, node.attacker)
    visits = _COMPLETE_VISITS if searcher.is_complete else _DEEP_VISITS if is_hopeful else 0
    strategy, block = searcher.attack(visits, must_stop), searcher.five(DEFENDER)
    moves = searcher.ranked(ATTACKER, _ATTACKERS_CAUTION) if block is None else [block]
    moves = [move for move in moves if not searcher.is_foul(move, ATTACKER)]
    if strategy <= 0 and block is None and searcher.wins_by_fours(DEFENDER):
        moves = [move for move in moves if not _is_refuted(searcher, (*node.line, move))]
    return strategy, moves


def _search_threat(searcher: Searcher, node: Node, alike: list[Node], must_stop: MustStop) -> int:
    """The attacker's strategy if the defender passed, or 0."""
    searcher.set_up(node.line, node.attacker)
    known = [other.threat for other in alike if other.threat]
    return searcher.first_that_holds(known) or max(searcher.attack(_THREAT_VISITS, must_stop), 0)


def _is_refuted(searcher: Searcher, line: Line) -> bool:
    """Whether the defender, who is to move, wins by fours, or draws for want of a legal move."""
    searcher.set_up(line, 1 - len(line) % 2)
    if all(searcher.is_foul(cell, DEFENDER) for cell in searcher.empty_cells()):
        return True
    if searcher.five(ATTACKER) is not None:
        return searcher.five(DEFENDER) is not None
    return searcher.wins_by_fours(DEFENDER)


def _answer_replies(
    searcher: Searcher, node: Node, count: int, known_wins: list[Node], must_stop: MustStop
) -> dict[int, int] | None:
    """Answers to so many more replies, best first. None if the defender has a refutation."""
    if _is_refuted(searcher, node.line):
        return None
    ranked = searcher.ranked(DEFENDER, _DEFENDERS_CAUTION)
    # A foul loses on the spot, and the checker never asks for its answer.
    answers = {cell: AT_ONCE for cell in ranked if searcher.is_foul(cell, DEFENDER)}
    recent = [step for step in dict.fromkeys(node.answers[ranked[::-1]].tolist()) if step > 0]
    recent, still_open = recent or [node.threat or 0], 0
    unexamined = (cell for cell in ranked if node.answers[cell] == NOT_EXAMINED)
    for reply in [cell for cell in unexamined if cell not in answers][:count]:
        searcher.set_up((*node.line, reply), node.attacker)
        alike = [step for other in known_wins if (step := int(other.answers[reply])) > 0]
        known = [*recent[:1], *alike, *recent[1:_RECENT_STRATEGIES]]
        found = searcher.first_that_holds(known)
        found = found or searcher.attack(_QUICK_VISITS, must_stop, next(iter(alike + recent), 0))
        if found == CANNOT_WIN:
            return None
        if must_stop():
            break
        answers[reply] = found if found > 0 else IN_THE_TREE
        if found > 0:
            recent = [found, *(step for step in recent[:_RECENT_STRATEGIES] if step != found)]
        still_open += found <= 0
        if still_open >= _ENOUGH_OPEN_REPLIES:
            break
    return answers
