"""The AND/OR tree in memory. Transpositions and symmetric images share one node.

A node's cells are those of its own `line`, which may be an image of the one that leads to it.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from mustwin.core.errors import DamagedTableError
from mustwin.gobang import tree_format
from mustwin.gobang.rules.board import BLACK, Key, Line, Rules
from mustwin.gobang.threats.strategy import StrategyStore, are_well_formed
from mustwin.gobang.tree_format import IN_THE_TREE, NO_WIN, NOT_EXAMINED, UNKNOWN, WIN, Stored


class Node:
    """Black needs one child or a `strategy`. Against White it needs `answers` to all replies."""

    __slots__ = (
        *("answers", "children", "cost", "is_busy", "line", "result", "strategy", "unexamined"),
        *("untried", "threat"),
    )

    def __init__(self, line: Line, cells: int) -> None:
        self.line, self.result, self.strategy = line, UNKNOWN, 0
        self.children: dict[int, Node] = {}
        self.answers = np.zeros(0 if self.is_black else cells, np.int32)
        self.unexamined = cells - len(line)
        self.untried: list[int] | None = None  # Black's moves, worst first, once it is searched.
        self.threat: int | None = None  # Black's strategy if White passed, or 0, once sought.
        self.cost, self.is_busy = 1.0, False

    @property
    def is_black(self) -> bool:
        """Whether Black is to move."""
        return len(self.line) % 2 == BLACK

    @property
    def examined(self) -> int:
        return len(self.answers) - len(self.line) - self.unexamined

    def answer(self, reply: int, answer: int) -> None:
        self.unexamined += (answer == NOT_EXAMINED) - int(self.answers[reply] == NOT_EXAMINED)
        self.answers[reply] = answer

    def settle(self) -> None:
        """Takes the result that follows from the children's, if one does."""
        if self.result != UNKNOWN:
            return
        results = {child.result for child in self.children.values()}
        if self.is_black:
            is_won = self.strategy > 0 or WIN in results
            is_lost = self.untried == [] and UNKNOWN not in results
        else:
            is_lost = NO_WIN in results or len(self.line) == len(self.answers)  # A full board.
            is_won = not (is_lost or self.unexamined or UNKNOWN in results)
        self.result = WIN if is_won else NO_WIN if is_lost else UNKNOWN

    def kept_children(self) -> dict[int, "Node"]:
        """Once Black has a win, its other tries are of no use."""
        if not self.is_black or self.result != WIN:
            return self.children
        won = [pair for pair in self.children.items() if pair[1].result == WIN]
        return dict(won[: not self.strategy])


class Tree:
    def __init__(self, rules: Rules) -> None:
        self.rules, self.store, self.seconds = rules, StrategyStore(), 0.0
        self.roots: list[Line] = []  # All that they lead to is kept.
        self.nodes: dict[Key, Node] = {}

    def find(self, line: Line) -> Node | None:
        return self.nodes.get(self.rules.key(line))

    def node_of(self, line: Line) -> Node:
        key = self.rules.key(line)
        return self.nodes.get(key) or self.nodes.setdefault(key, Node(line, self.rules.cells))

    def link(self, node: Node, move: int) -> Node:
        if not node.is_black:
            node.answer(move, IN_THE_TREE)
        child = node.children[move] = self.node_of((*node.line, move))
        return child

    def below(self, nodes: list[Node]) -> Iterator[Node]:
        """These, and each kept node that they lead to, once."""
        seen, waiting = set(nodes), list(dict.fromkeys(nodes))
        while waiting:
            yield (node := waiting.pop())
            fresh = [c for c in dict.fromkeys(node.kept_children().values()) if c not in seen]
            seen.update(fresh)
            waiting += fresh

    def settle_all(self) -> None:
        for node in sorted(self.nodes.values(), key=lambda node: len(node.line), reverse=True):
            node.settle()

    def stored(self) -> Stored:
        nodes = list(self.below([self.node_of(root) for root in self.roots]))
        black, white = [n for n in nodes if n.is_black], [n for n in nodes if not n.is_black]
        strategies = np.array([node.strategy for node in black], np.int32)
        references = np.concatenate([strategies, *(node.answers for node in white)])
        words = self.store.compacted(references)
        return Stored(
            self.rules,
            self.seconds,
            list(self.roots),
            [node.line for node in black + white],
            np.array([node.result for node in black + white], np.uint8),
            [tuple(node.kept_children()) for node in black],
            references[: len(black)],
            references[len(black) :].reshape(len(white), self.rules.cells),
            words,
        )


def load_tree(path: Path) -> Tree:
    stored = tree_format.read_tree(path)
    references = np.concatenate([stored.strategies, stored.answers.ravel()])
    scratch = np.zeros(len(stored.words), np.bool)
    if not are_well_formed(stored.words, references, stored.rules.cells, scratch):
        raise DamagedTableError(f"{path} is damaged: its strategies do not fit together.")
    tree, black = Tree(stored.rules), len(stored.moves)
    tree.store, tree.seconds, tree.roots = StrategyStore(stored.words), stored.seconds, stored.roots
    nodes = [tree.node_of(line) for line in stored.lines]
    for node, result in zip(nodes, stored.results.tolist(), strict=True):
        node.result = result
    for node, moves, strategy in zip(nodes, stored.moves, stored.strategies.tolist(), strict=False):
        node.strategy = strategy
        for move in moves:
            tree.link(node, move)
    for node, answers in zip(nodes[black:], stored.answers, strict=True):
        node.answers = answers
        node.unexamined -= int(np.count_nonzero(answers))
        for reply in np.flatnonzero(answers == IN_THE_TREE).tolist():
            tree.link(node, reply)
    return tree
