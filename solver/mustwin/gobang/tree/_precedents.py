"""What has won before, with the same black stones. It often wins again among other white ones."""

from collections import defaultdict, deque

from mustwin.gobang._rules import Line
from mustwin.gobang.tree._nodes import Node

_KEPT = 3


class Precedents:
    def __init__(self) -> None:
        self._covered: dict[Line, deque[Node]] = defaultdict(lambda: deque(maxlen=_KEPT))
        self._moves: dict[tuple[Line, Line], int] = {}

    def note(self, node: Node) -> None:
        """Of a node that is won, or is so far."""
        black = _black_of(node)
        if not node.is_black:
            if node not in self._covered[black]:
                self._covered[black].appendleft(node)
        elif won := [move for move, child in node.children.items() if child.cost == 0]:
            self._moves[black, node.line[-1:]] = self._moves[black, ()] = won[0]

    def like(self, node: Node) -> list[Node]:
        return list(self._covered.get(_black_of(node), ()))

    def move_for(self, node: Node, after_same_reply: bool) -> int | None:
        return self._moves.get((_black_of(node), node.line[-1:] if after_same_reply else ()))


def _black_of(node: Node) -> Line:
    return tuple(sorted(node.line[::2]))
