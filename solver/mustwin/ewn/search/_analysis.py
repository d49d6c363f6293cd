"""Lookup first: the tables, then the exact solver where it can finish in time, then search."""

import functools
import gc
import time
from collections.abc import Callable
from typing import NamedTuple

from mustwin._core.deadline import MustStop, check_seconds, run_until, stop_after
from mustwin.ewn._answer import Answer, MoveValue
from mustwin.ewn._position import Move, Position
from mustwin.ewn.search._engine import Engine, borrowed_engine
from mustwin.ewn.search._fixed_depth import best_horizon, buckets_for_depth, move_values
from mustwin.ewn.search._limits import MOST_DEPTH, check_depth
from mustwin.ewn.search._root import Root, chance_of, sides_of
from mustwin.ewn.search._solver import exact_answer
from mustwin.ewn.search._state import CERTAIN, TO_THE_END
from mustwin.ewn.search._tie_breaks import in_playing_order, tie_break
from mustwin.ewn.tables._supply import Supply, no_supply
from mustwin.ewn.tables._tables import Tables, supply_of

DEFAULT_SECONDS = 1.0

# A solve is tried if the position's `reach` is at most this much for each node that it may take.
_REACH_A_NODE = 400
_NODES_A_SECOND = 1.4e6
_SHARE_FOR_THE_DISK, _SHARE_BEFORE_SOLVING, _SHARE_FOR_SOLVING = 0.3, 0.1, 0.55
_MOST_NODES_AT_A_DEPTH = 2_000_000
_SECONDS_FOR_THE_ANSWER = 0.002


class _Finding(NamedTuple):
    source: str
    values: dict[Move, int]
    depth: int | None = None
    error: float = 0.0


class Analyst:
    def __init__(self, tables: Tables | None, seconds: float | None, depth: int | None) -> None:
        check_seconds(seconds)
        check_depth(depth)
        self.seconds = DEFAULT_SECONDS if seconds is None and depth is None else seconds
        self._tables, self._depth = tables, depth
        self._buckets = _buckets_for(self.seconds, depth)
        self._supplies: dict[int, Supply] = {}

    def prepare(self, board: int) -> Supply:
        """Does all that is slow only once."""
        supply = self._supplies[board] = supply_of(self._tables, board)
        _warm_up(board, self._buckets)
        if self.seconds is not None:
            supply.check_soon()
        return supply

    def answer(self, position: Position, die: int | None) -> Answer:
        root, found = self._think(position, die, self.seconds, best_only=False)
        if isinstance(found, Answer):
            return in_playing_order(found)
        if found.source == "solved":
            return exact_answer(root, found.values, found.values, found.error)
        options = (MoveValue(m, chance_of(found.values[m]), None, d) for m, d in root.dice.items())
        value = chance_of(root.value(found.values))
        estimate = Answer(position, die, value, None, "search", tuple(options), found.depth)
        return in_playing_order(estimate)

    def choose(
        self, position: Position, die: int, seconds: float | None
    ) -> tuple[Move, str, int | None]:
        """The best move, its source and depth. Faster than `answer`, which values all moves."""
        _, found = self._think(position, die, seconds, best_only=True)
        if isinstance(found, Answer):
            return in_playing_order(found).moves[0].move, found.source, None
        best = max(found.values.values())
        tied = (move for move, value in found.values.items() if value == best)
        move = max(tied, key=lambda move: tie_break(position, move, chance_of(best)))
        return move, found.source, found.depth

    def _think(
        self, position: Position, die: int | None, seconds: float | None, best_only: bool
    ) -> tuple[Root, _Finding | Answer]:
        supply = self._supplies.get(position.size) or self.prepare(position.size)
        deadline = time.monotonic() + (seconds or 0) - _SECONDS_FOR_THE_ANSWER
        root = Root(position, die)
        # Whatever the disk does, there is this answer, which touches no table.
        glance = move_values(root, best_horizon(position.size), 1)
        findings: list[_Finding | Answer] = [_Finding("search", glance, 1)]

        def work(must_stop: MustStop) -> None:
            supply.notice_changes()
            patience = None if seconds is None else stop_after(_SHARE_FOR_THE_DISK * seconds)
            if self._tables and supply.covers(position, patience):
                findings.append(self._tables.probe(position, die))
                return
            with borrowed_engine(self._buckets) as engine:
                while True:
                    engine.start(supply, best_horizon(position.size), seconds is None)
                    thought = _Thought(root, engine, glance, best_only, findings.append)
                    thought.run(self._depth or MOST_DEPTH, seconds, must_stop)
                    # An untimed answer must not depend on which slabs happened to be checked.
                    if seconds is not None or not engine.has_missed:
                        return

        if seconds is None:
            work(stop_after(None))
        else:
            run_until(deadline, work)
        return root, findings[-1]


class _Thought:
    """Iterative deepening, with one attempt to solve. Each finding is better than the last."""

    def __init__(
        self,
        root: Root,
        engine: Engine,
        glance: dict[Move, int],
        best_only: bool,
        publish: Callable[[_Finding], None],
    ) -> None:
        self._root, self._engine, self._publish = root, engine, publish
        self._values, self._best_only = glance, best_only
        self._depth = 0

    def run(self, depth: int, seconds: float | None, must_stop: MustStop) -> None:
        engine = self._engine
        if seconds is None:
            nodes: float = min(10 * 4**depth, _MOST_NODES_AT_A_DEPTH)
        else:
            nodes = _SHARE_FOR_SOLVING * seconds * _NODES_A_SECOND
        if engine.reach(sides_of(self._root.position)) <= _REACH_A_NODE * nodes:
            pause = stop_after(seconds and _SHARE_BEFORE_SOLVING * seconds)
            self._deepen(min(depth, 3), lambda: must_stop() or pause())
            give_up = stop_after(seconds and _SHARE_FOR_SOLVING * seconds)
            most_nodes = engine.nodes + nodes if seconds is None else float("inf")
            if self._solve(lambda: must_stop() or give_up() or engine.nodes >= most_nodes):
                return
        self._deepen(depth, must_stop)

    def _deepen(self, depth: int, must_stop: MustStop) -> None:
        while self._depth < depth and (values := self._search(self._depth + 1, must_stop)):
            self._depth, self._values = self._depth + 1, values
            self._publish(_Finding("search", values, self._depth))
            if self._best_only and max(values.values()) in (0, CERTAIN):
                return

    def _solve(self, must_stop: MustStop) -> bool:
        values = self._search(TO_THE_END, must_stop)
        if values:
            self._publish(_Finding("solved", values, error=self._engine.table_error))
        return bool(values)

    def _search(self, depth: int, must_stop: MustStop) -> dict[Move, int] | None:
        earlier = self._values if self._best_only else None
        return self._root.search(self._engine, depth, must_stop, earlier)


def _buckets_for(seconds: float | None, depth: int | None) -> int:
    if seconds is None:
        return 4 * buckets_for_depth(min(depth or 1, 7))
    return 1 << (18 if seconds <= 0.25 else 20 if seconds <= 2 else 22)


def _corners(board: int) -> Position:
    return Position(bytes([1, *[0] * (board**2 - 2), 7]), True)


@functools.cache
def _warm_up(board: int, buckets: int) -> None:
    with borrowed_engine(buckets) as engine:
        engine.warm_up(board)
        engine.touch_memory()
    no_supply(board).warm_up()
    for chance in (0, 1):
        tie_break(_corners(board), Move(1, "down"), chance)
    gc.collect()  # Or a full collection, of all that loading has left, falls within a move.
