"""Best-first choice of the next node to work on, by proof numbers, and the wins that guide it.

A node's `cost` is its proof number: how many more of the defender's nodes its proof should take.
A new node's comes from its score. So when a line sours its cost soars, and another move is tried
at the nearest node above that has a better one.
"""

import math
from collections import defaultdict, deque
from collections.abc import Iterator

from mustwin.gobang.proof.advice import expected_nodes
from mustwin.gobang.proof.tree import Node, Tree
from mustwin.gobang.rules.board import Line
from mustwin.gobang.tree_format import NO_WIN, UNKNOWN, WIN

_KEPT = 3  # Known wins, for each set of the attacker's stones.
_DOUBT_A_RANK = 1.2  # Each later try looks so many times more costly.
_DOUBT_OF_A_NEW_TRY = 3  # If one move is worse than it scored, the others probably are too.
_MOST_RANKS = 40
_COST_OF_A_MOVE = 1.0  # Without it, a line of useless threats would cost nothing.
_COST_OF_A_REPLY, _COST_OF_A_REPLY_WITHOUT_THREAT = 0.05, 1.5  # Until it is examined.
_FIRST_REPLIES = 24  # Without a threat, the others wait for the wins that these will give.
_LOYALTY = 6  # A reply that is being worked on is left only for one so many times harder.


class KnownWins:
    """By the attacker's stones, what has won before: it often wins again against others."""

    def __init__(self) -> None:
        self._covered: dict[Line, deque[Node]] = defaultdict(lambda: deque(maxlen=_KEPT))
        self._won: dict[tuple[Line, Line], int] = {}

    def note(self, node: Node) -> None:
        stones = _stones_of(node)
        if not node.attacks:
            if node not in self._covered[stones]:
                self._covered[stones].appendleft(node)
        elif node.result == WIN and (won := list(node.kept_children())):
            self._won[stones, node.line[-1:]] = self._won[stones, ()] = won[0]

    def like(self, node: Node) -> list[Node]:
        """Nodes of the defender's whose answers may serve here too."""
        found = (other for stones in _similar(node) for other in self._covered.get(stones, ()))
        return [other for other in found if other is not node][:_KEPT]

    def move_for(self, node: Node, after_same_reply: bool) -> int | None:
        if not after_same_reply:
            return self._won.get((_stones_of(node), ()))
        return self._won.get((_stones_of(node), node.line[-1:]))


def _stones_of(node: Node) -> Line:
    """The attacker's."""
    return tuple(sorted(node.line[node.attacker :: 2]))


def _similar(node: Node) -> Iterator[Line]:
    """The attacker's stones, and then without one of them, such as the block of an idle four."""
    yield (stones := _stones_of(node))
    for number in range(len(stones)):
        yield stones[:number] + stones[number + 1 :]


class Selector:
    def __init__(self, tree: Tree) -> None:
        self._tree, self.known_wins = tree, KnownWins()
        self._last_choice: dict[Node, Node] = {}
        for node in sorted(tree.nodes.values(), key=lambda n: len(n.line), reverse=True):
            self.update(node)

    def update(self, node: Node) -> None:
        node.settle()
        if node.result != UNKNOWN:
            if node.cost and node.result == WIN:
                self.known_wins.note(node)
            node.cost = 0.0 if node.result == WIN else math.inf
        elif node.attacks:
            node.cost = min((cost for cost, _ in self._options(node)), default=1.0)
        elif node.threat is None and not node.examined:
            node.cost = expected_nodes(node.score, len(node.line))
        else:
            a_reply = _COST_OF_A_REPLY_WITHOUT_THREAT if node.threat == 0 else _COST_OF_A_REPLY
            below = sum(child.cost for child in set(node.children.values()))
            node.cost = _COST_OF_A_MOVE + a_reply * node.unexamined + below

    def _options(self, node: Node) -> list[tuple[float, Node | None]]:
        """None stands for the best move that has not been tried."""
        alive = [child for child in node.children.values() if child.result != NO_WIN]
        tries: list[tuple[float, Node | None]] = [(child.cost, child) for child in alive]
        if node.untried != []:
            doubt = _DOUBT_OF_A_NEW_TRY if alive and node.score is not None else 1
            tries.append((doubt * expected_nodes(node.score, len(node.line)), None))
        return [
            (cost * _DOUBT_A_RANK ** min(rank, _MOST_RANKS), child)
            for rank, (cost, child) in enumerate(tries)
        ]

    def path_to_work(self, node: Node, speculate: bool) -> list[Node] | None:
        """From the node to work on back up to this one. None if there is nothing free below."""
        self.update(node)  # A child may have changed by way of another parent.
        if node.result != UNKNOWN:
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
            if child is None and not node.is_busy:
                return []
            if child and (path := self.path_to_work(child, speculate)):
                return path
        return None

    def _below_defence(self, node: Node, speculate: bool) -> list[Node] | None:
        can_examine = node.unexamined and not node.is_busy
        if can_examine and (node.threat != 0 or node.examined < _FIRST_REPLIES):
            return []
        last = self._last_choice.get(node)

        def urgency(child: Node) -> float:
            """The hardest first: if it fails, the others were not needed."""
            return child.cost * (_LOYALTY if child is last else 1)

        still_open = [child for child in node.children.values() if child.result == UNKNOWN]
        for rank, child in enumerate(sorted(still_open, key=urgency, reverse=True)):
            if path := self.path_to_work(child, speculate):
                if rank == 0:
                    self._last_choice[node] = child
                return path
        return [] if can_examine else None
