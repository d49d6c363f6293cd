"""How the values in an opening file were searched. Those of two methods are never mixed."""

import contextlib
import functools
import hashlib
from collections.abc import Callable, Iterator
from typing import NamedTuple

from mustwin._core.deadline import MustStop
from mustwin.ewn.opening._keys import sides_of_key
from mustwin.ewn.search._engine import borrowed_engine
from mustwin.ewn.search._fixed_depth import best_horizon, buckets_for_depth
from mustwin.ewn.search._network import WEIGHTS, shipped_network
from mustwin.ewn.search._root import chance_of
from mustwin.ewn.search._state import CERTAIN
from mustwin.ewn.tables._supply import no_supply

_SLICE_NODES = 100_000  # Long, since many threads share Python's lock.

Searcher = Callable[[int], float | None]  # From a key to the mover's chance, unless it had to stop.


class Method(NamedTuple):
    board: int
    depth: int
    evaluator: str


def method_for(board: int, depth: int) -> Method:
    return Method(board, depth, evaluator_for(board))


@functools.cache
def evaluator_for(board: int) -> str:
    if board != 5:
        return "race table"
    weights = b"".join(shipped_network()[name].tobytes() for name in WEIGHTS.names or ())
    return f"network {hashlib.sha256(weights).hexdigest()[:16]}"


@contextlib.contextmanager
def searcher(board: int, depth: int, must_stop: MustStop) -> Iterator[Searcher]:
    """Uses no tables, which the opening hardly reaches, so a value is the same on any machine."""
    with borrowed_engine(buckets_for_depth(depth + 2)) as engine:
        engine.start(no_supply(board), best_horizon(board))

        def search(key: int) -> float | None:
            bounds = engine.settle(sides_of_key(key), depth, CERTAIN, must_stop, _SLICE_NODES)
            return bounds and chance_of(bounds[0])

        yield search
