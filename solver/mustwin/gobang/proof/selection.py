"""Best-first choice of the next node to work on, by proof numbers, and the wins that guide it.

A node's `cost` is its proof number at the present width: how many of the best replies must be
answered. So a cost of 0 is a proof only in the last pass.
"""

import math
from collections import defaultdict, deque

from mustwin.gobang.proof.tree import Node, Tree
from mustwin.gobang.rules.board import Line
from mustwin.gobang.tree_format import NO_WIN, UNKNOWN, WIN

_KEPT = 3  # Known wins, for each set of the attacker's stones.
_DOUBT_A_RANK = 1.2  # Each later try looks so many times more costly.
_MOST_RANKS = 40
_COST_OF_A_MOVE = 1.0  # Without it, a line of useless threats would cost nothing.
LEAST_REPLIES = 8
_DOUBT_WITHOUT_THREAT = 3  # Without a threat, even far replies need their own nodes.
_COST_WITHOUT_THREAT = _DOUBT_WITHOUT_THREAT * LEAST_REPLIES
_COST_OF_WIDENING = 0.002  # Little, or a nearly finished proof would be left for a new one.


class KnownWins:
    """By the attacker's stones, what has won before: it often wins again against others."""

    def __init__(self) -> None:
        self._covered: dict[Line, deque[Node]] = defaultdict(lambda: deque(maxlen=_KEPT))
        self._moves: dict[tuple[Line, Line], int] = {}

    def note(self, node: Node) -> None:
        """Remembers a node that is won against all the replies that this pass answers."""
        stones = _stones_of(node)
        if not node.attacks:
            if node not in self._covered[stones]:
                self._covered[stones].appendleft(node)
        elif won := [move for move, child in node.children.items() if child.cost == 0]:
            self._moves[stones, node.line[-1:]] = self._moves[stones, ()] = won[0]

    def like(self, node: Node) -> list[Node]:
        return list(self._covered.get(_stones_of(node), ()))

    def move_for(self, node: Node, after_same_reply: bool) -> int | None:
        return self._moves.get((_stones_of(node), node.line[-1:] if after_same_reply else ()))


def _stones_of(node: Node) -> Line:
    """The attacker's."""
    return tuple(sorted(node.line[node.attacker :: 2]))


class Selector:
    def __init__(self, tree: Tree) -> None:
        self._tree, self.known_wins, self.width = tree, KnownWins(), 0

    def widen(self, width: int) -> None:
        self.width = width
        for node in sorted(self._tree.nodes.values(), key=lambda n: len(n.line), reverse=True):
            self.update(node)

    def replies_wanted(self, node: Node) -> int:
        return min(node.unexamined, max(self.width - node.examined, 0))

    def update(self, node: Node) -> None:
        node.settle()
        if node.result != UNKNOWN:
            node.cost = 0.0 if node.result == WIN else math.inf
        elif node.attacks:
            node.cost = min((cost for cost, _ in self._options(node)), default=1.0)
        else:
            node.cost = self._cost_of_defence(node)
        if node.cost == 0:
            self.known_wins.note(node)

    def _cost_of_defence(self, node: Node) -> float:
        if not node.examined:
            return _COST_WITHOUT_THREAT if node.threat == 0 else 1.0
        costs = [child.cost for child in dict.fromkeys(node.children.values())]
        still_open = sum(cost >= 1 for cost in costs)
        unseen = max(min(LEAST_REPLIES - node.examined, node.unexamined), 0)
        own = _COST_OF_A_MOVE * bool(still_open) + unseen * still_open / node.examined
        own += _COST_OF_WIDENING * bool(self.replies_wanted(node))
        doubt = _DOUBT_WITHOUT_THREAT if node.threat == 0 and still_open else 1
        return doubt * (own + sum(costs))

    def _options(self, node: Node) -> list[tuple[float, Node | None]]:
        """None stands for the best move that has not been tried."""
        alive = [child for child in node.children.values() if child.result != NO_WIN]
        tries: list[Node | None] = [*alive, *([] if node.untried == [] else [None])]
        return [
            ((child.cost if child else 1.0) * _DOUBT_A_RANK ** min(rank, _MOST_RANKS), child)
            for rank, child in enumerate(tries)
        ]

    def path_to_work(self, node: Node, speculate: bool) -> list[Node] | None:
        """From the node to work on back up to this one. None if there is nothing free below."""
        self.update(node)  # A child may have changed by way of another parent.
        if node.cost in (0, math.inf):
            return None
        below = self._below_attack if node.attacks else self._below_defence
        path = below(node, speculate)
        if path is None:
            self.update(node)
            return None
        return [*path, node]

    def _below_attack(self, node: Node, speculate: bool) -> list[Node] | None:
        options = sorted(self._options(node), key=lambda option: option[0])
        for _, child in options[: 2 if speculate else 1]:
            if child is None and node.untried is None:
                return None if node.is_busy else []
            child = child or self._try_next(node)
            if child and (path := self.path_to_work(child, speculate)):
                return path
        return None

    def _try_next(self, node: Node) -> Node | None:
        while node.untried:
            move = node.untried.pop()
            if self._tree.find((*node.line, move)) not in node.children.values():
                return self._tree.link(node, move)
        return None

    def _below_defence(self, node: Node, speculate: bool) -> list[Node] | None:
        # The hardest first: if it fails, the others were not needed.
        for child in sorted(node.children.values(), key=lambda child: -child.cost):
            if path := self.path_to_work(child, speculate):
                return path
        return [] if self.replies_wanted(node) and not node.is_busy else None
