"""Plain searches to a fixed depth, without tables."""

from mustwin._core.deadline import stop_after
from mustwin.ewn._position import Move, Position
from mustwin.ewn.search._engine import borrowed_engine
from mustwin.ewn.search._root import Root, chance_of
from mustwin.ewn.search._state import NETWORK, RACE
from mustwin.ewn.tables._supply import no_supply

_LUCK_DEPTH = 3


def best_horizon(board: int) -> int:
    return NETWORK if board == 5 else RACE


def buckets_for_depth(depth: int) -> int:
    return 1 << min(max(9 + 3 * depth // 2, 12), 22)


def move_values(root: Root, horizon: int, depth: int, best_only: bool = False) -> dict[Move, int]:
    with borrowed_engine(buckets_for_depth(depth)) as engine:
        engine.start(no_supply(root.position.size), horizon)
        earlier = root.search(engine, 1, stop_after(None), None) if best_only else None
        values = root.search(engine, depth, stop_after(None), earlier)
    assert values
    return values


def values_after_rolls(position: Position) -> list[float]:
    """The mover's chance after each face of the die, by the evaluator that measures luck."""
    root = Root(position, None)
    values = move_values(root, best_horizon(position.size), _LUCK_DEPTH)
    return [chance_of(value) for value in root.by_face(values)]
