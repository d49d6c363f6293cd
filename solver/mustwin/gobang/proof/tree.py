"""The AND/OR tree in memory. Transpositions and symmetric images share one node.

A node's cells are those of its own `line`, which may be an image of the one that leads to it.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from mustwin.core.errors import DamagedTableError
from mustwin.gobang import tree_format
from mustwin.gobang.proof import SHIPPED_TREE
from mustwin.gobang.rules.board import BLACK, PASS, Key, Line, Rules
from mustwin.gobang.threats.strategy import StrategyStore, are_well_formed
from mustwin.gobang.tree_format import (
    FIRST_STEP,
    IN_THE_TREE,
    NO_SCORE,
    NO_WIN,
    NOT_EXAMINED,
    UNKNOWN,
    WIN,
    Stored,
)


class Node:
    """Where it `attacks`, the attacker needs one child or a `strategy`, and else all `answers`."""

    __slots__ = (
        *("answers", "children", "cost", "is_busy", "line", "result", "strategy", "unexamined"),
        *("attacks", "empty", "untried", "threat", "score", "suggestion", "effort", "rejected"),
    )

    def __init__(self, line: Line, cells: int, attacker: int) -> None:
        self.line, self.result, self.strategy = line, UNKNOWN, 0
        self.children: dict[int, Node] = {}
        self.attacks = len(line) % 2 == attacker
        self.answers = np.zeros(0 if self.attacks else cells, np.int32)
        self.unexamined = self.empty = cells - len(line) + line.count(PASS)
        self.untried: list[int] | None = None  # Moves, worst first, once it is searched.
        self.threat: int | None = None  # The strategy if the defender passed, or 0, once sought.
        # The advisor's best untried move, its score for the attacker, and the effort behind both.
        self.suggestion: int | None = None
        self.score: int | None = None
        self.effort = 0
        self.rejected: Line = ()  # Its suggestions that were not worth a try.
        self.cost, self.is_busy = 1.0, False

    @property
    def attacker(self) -> int:
        return (len(self.line) + (not self.attacks)) % 2

    @property
    def examined(self) -> int:
        return self.empty - self.unexamined

    def answer(self, reply: int, answer: int) -> None:
        self.unexamined += (answer == NOT_EXAMINED) - int(self.answers[reply] == NOT_EXAMINED)
        self.answers[reply] = answer

    def settle(self) -> None:
        """Takes the result that follows from the children's, if one does."""
        if self.result != UNKNOWN:
            return
        results = {child.result for child in self.children.values()}
        if self.attacks:
            is_won = self.strategy > 0 or WIN in results
            is_lost = self.untried == [] and UNKNOWN not in results
        else:
            is_lost = NO_WIN in results or not self.empty
            is_won = not (is_lost or self.unexamined or UNKNOWN in results)
        self.result = WIN if is_won else NO_WIN if is_lost else UNKNOWN

    def kept_children(self) -> dict[int, "Node"]:
        """Once the attacker has a win, its other tries are of no use."""
        if not self.attacks or self.result != WIN:
            return self.children
        won = [pair for pair in self.children.items() if pair[1].result == WIN]
        return dict(won[: not self.strategy])


class Tree:
    def __init__(self, rules: Rules, attacker: int = BLACK) -> None:
        self.rules, self.attacker, self.store, self.seconds = rules, attacker, StrategyStore(), 0.0
        self.roots: list[Line] = []  # All that they lead to is kept.
        self.nodes: dict[Key, Node] = {}
        self.adopted = 0, 0  # How many of the nodes, and of the words, are another tree's.

    def find(self, line: Line) -> Node | None:
        return self.nodes.get(self.rules.key(line))

    def node_of(self, line: Line) -> Node:
        key = self.rules.key(line)
        if key not in self.nodes:
            self.nodes[key] = Node(line, self.rules.cells, self.attacker)
        return self.nodes[key]

    def add_root(self, line: Line) -> Node:
        if self.rules.key(line) not in map(self.rules.key, self.roots):
            self.roots.append(line)
        return self.node_of(line)

    def prove_by(self, line: Line, strategy: int) -> None:
        """The attacker is to move, and the strategy has the cells of this line."""
        node = self.node_of(line)
        node.line, node.children, node.strategy, node.result = line, {}, strategy, WIN
        self.settle_all()

    def link(self, node: Node, move: int) -> Node:
        if not node.attacks:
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

    def adopt(self, proved: "Tree") -> None:
        """Takes over the nodes of a tree of wins alone. That tree is shared, and never changed."""
        self.store, shift = proved.store.followed_by(self.store)
        for node in self.nodes.values():
            node.answers = node.answers + np.int32(shift) * (node.answers >= FIRST_STEP)
            node.strategy, node.threat = node.strategy + shift * (node.strategy >= FIRST_STEP), None
        self.adopted = len(proved.nodes), shift
        own, self.nodes = self.nodes, self.nodes | proved.nodes
        successors = {node: self.nodes[key] for key, node in own.items()}
        for node in own.values():
            node.children = {move: successors[child] for move, child in node.children.items()}
        self.settle_all()

    def stored(self) -> Stored:
        nodes = list(self.below([self.node_of(root) for root in self.roots]))
        attacks, defences = [n for n in nodes if n.attacks], [n for n in nodes if not n.attacks]
        strategies = np.array([node.strategy for node in attacks], np.int32)
        references = np.concatenate([strategies, *(node.answers for node in defences)])
        words = self.store.compacted(references)
        return Stored(
            self.rules,
            self.seconds,
            list(self.roots),
            [node.line for node in attacks + defences],
            np.array([node.result for node in attacks + defences], np.uint8),
            [tuple(node.kept_children()) for node in attacks],
            references[: len(attacks)],
            references[len(attacks) :].reshape(len(defences), self.rules.cells),
            words,
            self.attacker,
            np.array([NO_SCORE if n.score is None else n.score for n in attacks + defences], "i2"),
        )


def strategies_fit(stored: Stored) -> bool:
    references = np.concatenate([stored.strategies, stored.answers.ravel()])
    scratch = np.zeros(len(stored.words), np.bool)
    return are_well_formed(stored.words, references, stored.rules.cells, scratch)


def load_tree(path: Path) -> Tree:
    """The shipped one needs no compiled code, so an engine can follow it while that compiles."""
    stored = tree_format.read_tree(path)
    if path != SHIPPED_TREE and not strategies_fit(stored):
        raise DamagedTableError(f"{path} is damaged: its strategies do not fit together.")
    tree, attacks = Tree(stored.rules, stored.attacker), len(stored.moves)
    tree.store, tree.seconds, tree.roots = StrategyStore(stored.words), stored.seconds, stored.roots
    nodes = [tree.node_of(line) for line in stored.lines]
    for node, result in zip(nodes, stored.results.tolist(), strict=True):
        node.result = result
    for node, score in zip(nodes, stored.scores.tolist(), strict=False):
        node.score = None if score == NO_SCORE else score
    for node, moves, strategy in zip(nodes, stored.moves, stored.strategies.tolist(), strict=False):
        node.strategy = strategy
        for move in moves:
            tree.link(node, move)
    for node, answers in zip(nodes[attacks:], stored.answers, strict=True):
        node.answers = answers
        node.unexamined -= int(np.count_nonzero(answers))
        for reply in np.flatnonzero(answers == IN_THE_TREE).tolist():
            tree.link(node, reply)
    return tree
