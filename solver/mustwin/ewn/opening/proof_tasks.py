"""Which pass narrows a start's bounds most for its cost.

A position gets ever larger passes, for its lower end and for its upper one. Once they fill the
memory, the positions after its moves get passes of their own. A move that is proved worse than
another gets none.
"""

import functools
from collections.abc import Collection, Iterator
from typing import NamedTuple

from mustwin.ewn.opening.proven import Node, Proven, nodes_after
from mustwin.ewn.rules.position import Move
from mustwin.ewn.search.root import Root, best_horizon, move_values
from mustwin.ewn.search.state import CERTAIN

_STEP, _STEPS = 5, 3  # Each pass of a position takes so many times the memory of the last.
_FULL = 0.75  # Of the memory. A pass that has had this much is not worth repeating.
_ESTIMATE_DEPTH = 5
_LEAST_GAP = 0.15  # Of the start's width. Estimates are too rough to tell that a gap is smaller.
_NOT_YET_IN_THE_WAY = 0.2


class Task(NamedTuple):
    node: Node
    is_lower: bool
    memory: float
    weights: dict[Move, float]
    is_largest: bool  # It has all the memory that there is.


class _Candidate(NamedTuple):
    merit: float
    node: Node
    is_lower: bool
    memory: float


@functools.lru_cache(10_000)
def _estimates(node: Node) -> dict[Move, int]:
    return move_values(Root(node.position, None), best_horizon(node.board), _ESTIMATE_DEPTH)


def next_task(proven: Proven, start: Node, memory: float, running: Collection[Task]) -> Task | None:
    """None if nothing is left that could help, beside what is running."""
    width, busy = proven.moves_of(start.position).width, {task[:2] for task in running}

    def visit(node: Node, is_lower: bool, share: float, behind: float) -> Iterator[_Candidate]:
        """`share` is how much this end counts in the start's. Its move seems worse by `behind`."""
        moves, effort = (
            proven.moves_of(node.position),
            proven.efforts.get(node, (0, 0))[not is_lower],
        )
        if (node, is_lower) in busy or not moves.width:
            return
        estimates = _estimates(node)
        if effort < _FULL * memory:
            # A smaller pass would not even match the one over the position before.
            steps = _STEPS if node == start else 1 + (behind > width / 2)
            size = next(s for n in range(steps)[::-1] if effort < _FULL * (s := memory / _STEP**n))
            guess, ends = (
                moves.root.value(moves.clipped(estimates)),
                proven.bounds.get(node, moves.position),
            )
            gap = max(abs(guess - ends[not is_lower]) / CERTAIN - behind, _LEAST_GAP * width)
            yield _Candidate(share * gap / size, node, is_lower, size)
            return
        after, shares = nodes_after(moves.root), dict[tuple[Node, float], float]()
        for move, lag, is_in_the_way in moves.contenders(estimates, is_lower):
            if (sides := moves.root.successors[move]) and not (is_lower and lag):
                key, part = (
                    (after[sides], behind + lag),
                    1 if is_in_the_way else _NOT_YET_IN_THE_WAY,
                )
                shares[key] = shares.get(key, 0) + share * part / 6
        for (later, lag), part in shares.items():
            yield from visit(later, not is_lower, part, lag)

    candidates = [each for is_lower in (True, False) for each in visit(start, is_lower, 1, 0)]
    if not candidates:
        return None
    _, node, is_lower, size = max(candidates)
    weights = proven.moves_of(node.position).weights(_estimates(node), is_lower, width / 3)
    return Task(node, is_lower, size, weights, size == memory)
