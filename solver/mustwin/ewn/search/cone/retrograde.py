"""What a position's cone will cost, and the backward pass over it, wave by wave on threads."""

import contextlib
import functools
import itertools
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from mustwin.core.deadline import MustStop
from mustwin.core.jit import Numbers
from mustwin.core.memory import system_memory
from mustwin.core.simd import aligned_zeros
from mustwin.core.threads import run_together
from mustwin.ewn.rules.position import Move, Position, stone_counts
from mustwin.ewn.search.cone.armies import Armies, count_armies, size_of_codes
from mustwin.ewn.search.cone.kernel import TILE, WIDTH, Matrix, Workspace, solve_strips
from mustwin.ewn.search.cone.schedule import schedule_of
from mustwin.ewn.search.engine import Sides
from mustwin.ewn.search.root import Root, most_plies, sides_of
from mustwin.ewn.search.state import CERTAIN
from mustwin.ewn.tables.spec import SCALES

# For predictions, from scripts/benchmark_cone.py. The rate includes the first touch of the memory.
_BYTES_A_CPU_SECOND = 8e8
_SECONDS_A_STONE_OF_AN_ARMY = 2.5e-7
_SECONDS_TO_START = 0.008
_USUAL_WAVES = 70
# Of the entries, at one time. A small cone may keep more.
_MOST_SHARE_KEPT, _LEAST_SHARE_KEPT = 0.23, 0.13
_MOST_ARMIES_TO_PLAN_UNASKED = 200_000
_PLANNING_BYTES_AN_ARMY, _PLANNING_BYTES_A_STONE = 70, 45

_ENTRIES_A_TASK = 8_000_000
_BYTES_TOUCHED_A_TASK, _PAGE = 16 << 20, 4096
_taking_memory = threading.Lock()

Values = dict[Move, int]


class _Plan(NamedTuple):
    matrix: Matrix  # Still without its values.
    shape: tuple[int, int, int]  # Of those.
    wave_starts: list[int]
    addresses: dict[tuple[int, Sides], tuple[int, int, int]]  # Of the roots' successors, by turn.


class Cone:
    """All positions that can follow from one. Making this object costs almost nothing."""

    def __init__(self, roots: Sequence[Root], bits: int, jobs: int) -> None:
        """The later roots must be able to follow from the first."""
        start, sides = roots[0].position, sides_of(roots[0].position)
        self._roots, self._board, self._bits = roots, start.size, bits
        # Rows come in waves, which must fill the lanes. So the side with more armies has them.
        is_turned = count_armies(start.size, sides[0]) < count_armies(start.size, sides[1])
        self._sides = sides[::-1] if is_turned else sides
        self._red_has_rows = start.red_to_move != is_turned
        self._rows, self._columns = (count_armies(start.size, side) for side in self._sides)
        self._stones = stone_counts(start)[is_turned]
        self._tiles = -(-self._columns // WIDTH)
        self._jobs = min(jobs, -(-2 * self._rows // (_USUAL_WAVES * WIDTH)))
        self.entries = 2 * self._rows * self._columns
        # As for a table: half a unit of rounding a ply, and once a whole one to keep off 0 and 1.
        self.error = (most_plies(start.size, sides) + 1) / 2 / SCALES[bits]

    @property
    def seconds(self) -> float:
        """A prediction from fixed rates."""
        return self._seconds_on(self._jobs)

    @property
    def cpu_seconds(self) -> float:
        return self._seconds_on(1)

    def _seconds_on(self, jobs: int) -> float:
        # On average, each thread leaves half a strip of each wave empty.
        rows = self._rows / jobs + min(_USUAL_WAVES * WIDTH / 2, 2 * self._rows)
        planning = (self._rows + self._columns) * self._stones * _SECONDS_A_STONE_OF_AN_ARMY
        return _SECONDS_TO_START + planning + 2 * rows * self._row_bytes / _BYTES_A_CPU_SECOND

    @property
    def bytes(self) -> int:
        """What the pass takes: counted if that is quick or `fits` has done so, and else a guess."""
        if "_slots" in vars(self) or self._rows <= _MOST_ARMIES_TO_PLAN_UNASKED:
            return self._bytes_with(self._slots)
        return self._bytes_with(2 * self._rows * _MOST_SHARE_KEPT)

    def may_fit(self, memory: float) -> bool:
        """False if it is far too large. Takes no time."""
        return self._bytes_with(2 * self._rows * _LEAST_SHARE_KEPT) <= memory

    def fits(self, memory: float) -> bool:
        """Within so many bytes, and within what the machine has free."""
        memory = min(memory, system_memory().free)
        if self.may_fit(memory) and self._bytes_with(self._slots) <= memory:
            return True
        self._forget_plan()
        return False

    def _forget_plan(self) -> None:
        """It can be large, and the search that takes over may use all the memory allowed."""
        vars(self).pop("_plan", None)

    @functools.cached_property
    def _slots(self) -> int:
        return self._plan.shape[1]

    @property
    def _row_bytes(self) -> int:
        return self._tiles * WIDTH * self._bits // 8

    def _bytes_with(self, slots: float) -> int:
        an_army = _PLANNING_BYTES_AN_ARMY + _PLANNING_BYTES_A_STONE * self._stones
        codes = sum(size_of_codes(self._board, side) for side in self._sides)
        planning = (self._rows + self._columns) * an_army + 4 * codes
        return int((slots + 2 * WIDTH * self._jobs) * self._row_bytes + planning)

    @functools.cached_property
    def _plan(self) -> _Plan:
        rows, columns = (Armies(self._board, side) for side in self._sides)
        facing, numbers = self._board**2 + 1, np.arange(len(columns))
        columns_on = np.zeros((self._tiles + 1, 32), np.int64)  # The kernel looks a tile ahead.
        for places in columns.places:
            np.bitwise_or.at(columns_on, (numbers // WIDTH, facing - places), 1 << numbers % WIDTH)
        wanted = {
            (turn, sides): (rows.number_of(sides[turn]), columns.number_of(sides[1 - turn]))
            for root, turn in zip(self._roots, map(self._turn_after, self._roots), strict=True)
            for sides in filter(None, root.successors.values())
        }
        kept = [[row for (turn, _), (row, _) in wanted.items() if turn == each] for each in (0, 1)]
        schedule = schedule_of(rows, np.bitwise_or.reduce(columns_on) != 0, kept)
        matrix = Matrix(
            scale=SCALES[self._bits],
            facing=facing,
            rows=schedule.stones,
            slots=schedule.slots.T.take(schedule.order, axis=0),
            columns=columns.stones(padding=self._tiles * WIDTH - len(columns)),
            tiles_kept=int(np.argmax(columns.sets)) // WIDTH + 1,
            columns_on=columns_on,
            values=np.zeros((0, 0, WIDTH), f"u{self._bits // 8}"),
        )
        addresses = {
            key: (column // WIDTH, schedule.slots[key[0], row], column % WIDTH)
            for key, (row, column) in wanted.items()
        }
        return _Plan(
            matrix, (self._tiles, schedule.slot_count, WIDTH), schedule.wave_starts, addresses
        )

    def _turn_after(self, root: Root) -> int:
        """0 if the rows' side is then to move, else 1."""
        return int(root.position.red_to_move == self._red_has_rows)

    def solve(
        self, must_stop: MustStop, on_entries: Callable[[int], None] = lambda entries: None
    ) -> list[Values] | None:
        """For each root, its moves' values out of CERTAIN. None if time or memory has run out."""
        warm_up(self._bits)
        plan = self._plan
        values = _touched(plan.shape, plan.matrix.values.dtype, self._jobs, must_stop)
        if values is None or not self._fill(
            plan.matrix._replace(values=values), must_stop, on_entries
        ):
            self._forget_plan()
            return None

        def value_of(root: Root, sides: Sides | None) -> int:
            theirs = int(values[plan.addresses[self._turn_after(root), sides]]) if sides else 0
            return int(CERTAIN - theirs * (CERTAIN // plan.matrix.scale))

        return [{m: value_of(root, s) for m, s in root.successors.items()} for root in self._roots]

    def _fill(self, matrix: Matrix, must_stop: MustStop, on_entries: Callable[[int], None]) -> bool:
        waves = [self._tasks(*ends) for ends in itertools.pairwise(self._plan.wave_starts)]
        barrier, taking = threading.Barrier(self._jobs), threading.Lock()

        def take(tasks: Iterator[range]) -> range | None:
            with taking:
                return next(tasks, None)

        def work() -> None:
            workspace = _workspace_for(matrix)
            with contextlib.suppress(threading.BrokenBarrierError):
                for tasks in waves:
                    while not barrier.broken and (rows := take(tasks)):
                        solve_strips(matrix, workspace, rows.start, rows.stop)
                        on_entries(2 * len(rows) * self._columns)
                        if must_stop():
                            barrier.abort()
                    barrier.wait()
                finished.set()

        finished = threading.Event()
        _on_threads(work, self._jobs, barrier.abort)
        on_entries(2 * self._columns * finished.is_set())  # The row of the empty army.
        return finished.is_set()

    def _tasks(self, start: int, end: int) -> Iterator[range]:
        """Whole strips, in parts that end soon and share the wave evenly."""
        strips, longest = -(-(end - start) // WIDTH), _ENTRIES_A_TASK // (2 * TILE * self._tiles)
        parts = min(-(-strips // (self._jobs * max(longest, 1))) * self._jobs, strips)
        ends = (min(start + n * strips // parts * WIDTH, end) for n in range(parts + 1))
        return itertools.starmap(range, itertools.pairwise(ends))


def _on_threads(work: Callable[[], None], jobs: int, stop: Callable[[], None]) -> None:
    """One job stays in this thread. If that is a daemon, it then does not hold up an exit."""
    work() if jobs == 1 else run_together([work] * jobs, stop)


def _workspace_for(matrix: Matrix) -> Workspace:
    sizes = 1, len(matrix.values), matrix.tiles_kept + 1
    tiles = (aligned_zeros(size * TILE, matrix.values.dtype) for size in sizes)
    return Workspace(np.zeros(32, np.int64), *tiles)


def _touched(shape: tuple[int, ...], dtype: Any, jobs: int, must_stop: MustStop) -> Numbers | None:
    """Zeros that the system has really handed over, or None.

    Otherwise the first strip would touch every page, alone and for seconds on end. The lock keeps
    two passes from counting on the same free memory.
    """
    count = int(np.prod(shape))
    with _taking_memory, contextlib.suppress(MemoryError):
        if count * dtype.itemsize > system_memory().free:
            return None
        values = aligned_zeros(count, dtype)
        pages, step = values.view(np.uint8)[::_PAGE], _BYTES_TOUCHED_A_TASK // _PAGE
        starts = deque(range(0, len(pages), step))

        def touch() -> None:
            with contextlib.suppress(IndexError):  # None is left.
                while not must_stop():
                    pages[starts.popleft() :][:step] = 0

        _on_threads(touch, min(jobs, len(starts)), starts.clear)
        return None if must_stop() else values.reshape(shape)
    return None


@functools.cache
def warm_up(bits: int) -> None:
    """Compiles or loads the kernel. In the main thread, Ctrl-C can interrupt that."""
    matrix = Cone([Root(Position.parse("1../.../..a r"), None)], bits, 1)._plan.matrix
    solve_strips(matrix, _workspace_for(matrix), 0, 0)
