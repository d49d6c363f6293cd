"""Exact values beyond the tables, and proven bounds where time or memory runs out.

There are two solvers. The pruned search is quick on a position that is nearly decided, but its cost
cannot be foreseen. The cone's can. So where the cone is affordable, the search gets a short trial.
"""

import math
import time
from collections.abc import Iterator
from dataclasses import replace

from mustwin.core.deadline import Deadline, MustStop, check_seconds
from mustwin.core.errors import BadInputError
from mustwin.core.memory import system_memory
from mustwin.core.progress import progress, say
from mustwin.core.text import duration_text, size_text
from mustwin.core.threads import checked_jobs
from mustwin.ewn.answer import Answer, Bounds, Forecast, MoveValue
from mustwin.ewn.rules.position import Move, Position, read_position, require_unfinished
from mustwin.ewn.search.cone.retrograde import Cone, Values, warm_up
from mustwin.ewn.search.engine import SLICE_NODES, Engine, Interval
from mustwin.ewn.search.fraction import exact_fraction
from mustwin.ewn.search.root import Root, chance_of
from mustwin.ewn.search.state import CAUTIOUS, CERTAIN, TO_THE_END
from mustwin.ewn.search.tie_breaks import in_playing_order
from mustwin.ewn.search.transposition import BUCKET_BYTES
from mustwin.ewn.tables.probe.api import Tables, search_tables_of

DEFAULT_MEMORY = 3e9
LEAST_MEMORY = 1e6
ROUNDING = 1e-15  # Of a float. The solver's own is far smaller.

_FIRST_BUCKETS = 1 << 16
_GROWTH = 4
_LOAD_TO_GROW = 0.7
_LOAD_TO_GIVE_UP = 2.0  # Beyond this, the solver would mostly redo what it has had to forget.
# Growing holds two transposition tables at once, and the search for bounds has a third.
_TRANSPOSITIONS_SHARE, _BOUNDS_SHARE = 0.75, 0.06
_MOST_BOUNDS_BUCKETS = 1 << 21
_SLICE_NODES = 10_000
_SHARE_FOR_THE_CONE = (
    0.7  # Of a time limit, as predicted. If it overruns, bounds get the last tenth.
)
_SHARE_TO_GIVE_UP_THE_CONE = 0.9
_SHARE_FOR_A_TRIAL, _LEAST_TRIAL_SLICES, _MOST_TRIAL_SLICES = 0.02, 4, 400
_SLICES_OF_AN_ATTEMPT = 25
_SECONDS_A_SLICE = 0.002
_LEAST_SECONDS_WITH_PROGRESS = 2


def solve(
    position: Position | str,
    die: int | None = None,
    *,
    tables: Tables | None = None,
    seconds: float | None = None,
    memory: float = DEFAULT_MEMORY,
    fraction: bool = False,
    jobs: int | None = None,
) -> Answer:
    """The exact value of a position and of its moves, or proven bounds if a limit comes first.

    With `tables` it is much faster, works on `jobs` threads (all cores), and has an error like
    theirs; without, it is exact to 1e-15. `memory` is in bytes. `fraction` adds the rational value,
    and uses no tables.
    """
    return Solver(position, die, tables, seconds, memory, fraction, jobs).run()


class Solver:
    """`answer()` holds the bounds so far even if `run()` is interrupted."""

    def __init__(
        self,
        position: Position | str,
        die: int | None,
        tables: Tables | None,
        seconds: float | None,
        memory: float,
        fraction: bool,
        jobs: int | None = None,
    ) -> None:
        position, die = read_position(position, die)
        require_unfinished(position)
        check_seconds(seconds)
        check_memory(memory)
        self._memory, self._jobs, self._error = memory, checked_jobs(jobs), 0.0
        self._root, self._seconds, self._wants_fraction = Root(position, die), seconds, fraction
        self._tables = None if fraction else tables
        self._most_buckets = int(min(_TRANSPOSITIONS_SHARE * memory // BUCKET_BYTES, 1 << 31))
        self._exact = Engine(self._size_above(0))
        self._cautious = Engine(
            int(min(_BOUNDS_SHARE * memory // BUCKET_BYTES, _MOST_BOUNDS_BUCKETS))
        )
        self._bounds = {
            move: (0, CERTAIN) if sides else (CERTAIN, CERTAIN)
            for move, sides in self._root.successors.items()
        }

    def forecast(self) -> Forecast:
        position = self._root.position
        search_tables = search_tables_of(self._tables, position.size)
        if search_tables.covers(position):
            return Forecast(position, 0, 0.0, 0, True)
        cone = Cone([self._root], search_tables.bits, self._jobs)
        fits = cone.fits(self._memory) and self._is_in_time(cone)
        return Forecast(position, cone.entries, cone.seconds, cone.bytes, fits)

    def run(self, is_verbose: bool = False) -> Answer:
        """`is_verbose` reports on standard error what takes long."""
        if listed := self._look_up():
            return listed
        cone, must_stop = self._start(math.inf if self._tables else 0)
        if cone:
            self._try_cone(cone, is_verbose)
        self._alternate(must_stop)
        answer = self.answer()
        if self._wants_fraction and not self._open_moves():
            return replace(answer, fraction=exact_fraction(self._root, self._exact, must_stop))
        return answer

    def attempt(self, most_cpu_seconds: float, is_verbose: bool) -> tuple[Answer | None, float]:
        """Tries only what is sure to end soon. Returns any solution, and the seconds spent."""
        if listed := self._look_up():
            return listed, 0
        cone, must_stop = self._start(most_cpu_seconds)
        start = time.monotonic()
        if cone and cone.fits(self._memory):
            self._try_cone(cone, is_verbose)
        else:
            self._try_search(_SLICES_OF_AN_ATTEMPT, must_stop)
        return None if self._open_moves() else self.answer(), time.monotonic() - start

    def _look_up(self) -> Answer | None:
        position, die = self._root.position, self._root.die
        if self._tables and search_tables_of(self._tables, position.size).covers(position):
            return in_playing_order(self._tables.probe(position, die))
        return None

    def _start(self, most_cpu_seconds: float) -> tuple[Cone | None, Deadline]:
        """The cone, if there is time for it. The time starts once the code is compiled."""
        board = self._root.position.size
        search_tables = search_tables_of(self._tables, board)
        self._exact.warm_up(board)
        cone = Cone([self._root], search_tables.bits, self._jobs)
        is_in_time = self._is_in_time(cone) and cone.cpu_seconds <= most_cpu_seconds
        if is_in_time and self._seconds and cone.may_fit(self._memory):
            warm_up(search_tables.bits)
        self._exact.start(search_tables, CAUTIOUS)
        self._cautious.start(search_tables, CAUTIOUS)
        return cone if is_in_time else None, Deadline(self._seconds)

    def answer(self) -> Answer:
        error = max(self._exact.table_error, self._cautious.table_error, self._error)
        lows, highs = ({m: ends[end] for m, ends in self._bounds.items()} for end in (0, 1))
        return exact_answer(self._root, lows, highs, error)

    def _is_in_time(self, cone: Cone) -> bool:
        return cone.seconds <= _SHARE_FOR_THE_CONE * (self._seconds or math.inf)

    def _try_cone(self, cone: Cone, is_verbose: bool) -> None:
        give_up = Deadline(self._seconds and _SHARE_TO_GIVE_UP_THE_CONE * self._seconds)
        self._try_search(trial_slices(cone), give_up)
        if not self._open_moves():
            return
        if not cone.fits(self._memory):
            if is_verbose:
                say(_shortage_text(cone))
        elif values := solved(cone, give_up, is_verbose):
            self._error = cone.error
            self._bounds = {move: (value, value) for move, value in values[0].items()}

    def _try_search(self, slices: int, must_stop: MustStop) -> None:
        for _ in range(slices):
            if self._open_moves() and not must_stop():
                self._solve_a_slice(must_stop, SLICE_NODES)

    def _alternate(self, must_stop: MustStop) -> None:
        """A depth-first solve proves little until it ends, so bounds get a share of the time."""
        bounding = self._bounding()
        start, on_bounds = time.monotonic(), 0.0
        share, delay = (0.1, 0.5) if self._seconds is None else (0.3, min(self._seconds / 4, 0.5))
        while self._open_moves() and not must_stop():
            now = time.monotonic()
            is_full = self._exact.load > _LOAD_TO_GIVE_UP
            if is_full or on_bounds < share * (now - start - delay):
                is_spent = not next(bounding, False)
                if is_spent and is_full:
                    return
                on_bounds += math.inf if is_spent else time.monotonic() - now
            else:
                self._solve_a_slice(must_stop)

    def _open_moves(self) -> list[Move]:
        return [move for move, (low, high) in self._bounds.items() if low < high]

    def _solve_a_slice(self, must_stop: MustStop, nodes: int = _SLICE_NODES) -> None:
        engine, move = self._exact, self._open_moves()[0]
        self._narrow(move, self._advance(engine, move, TO_THE_END, nodes))
        if engine.load > _LOAD_TO_GROW and engine.buckets < self._most_buckets:
            try:
                engine.grow(self._size_above(engine.buckets), must_stop)
            except MemoryError:
                self._most_buckets = engine.buckets

    def _bounding(self) -> Iterator[bool]:
        """Deepens searches that count every unfinished line against one side, then the other."""
        engine = self._cautious
        for depth in range(1, TO_THE_END):
            load_before = engine.load
            for move in self._open_moves():
                low, high = 0, CERTAIN
                while low < high:
                    if engine.load - load_before > _LOAD_TO_GIVE_UP:
                        return
                    low, high = self._advance(engine, move, depth)
                    self._narrow(move, (low, CERTAIN) if depth % 2 else (0, high))
                    yield True

    def _advance(
        self, engine: Engine, move: Move, depth: int, nodes: int = _SLICE_NODES
    ) -> Interval:
        sides = self._root.successors[move]
        assert sides
        return engine.advance(sides, depth, nodes=nodes)

    def _narrow(self, move: Move, theirs: Interval) -> None:
        low, high = self._bounds[move]
        ours = CERTAIN - theirs[1], CERTAIN - theirs[0]
        self._bounds[move] = min(max(ours[0], low), high), max(min(ours[1], high), low)

    def _size_above(self, buckets: int) -> int:
        size = self._most_buckets
        while size // _GROWTH > max(buckets, _FIRST_BUCKETS):
            size //= _GROWTH
        return size


def check_memory(memory: float) -> None:
    if not LEAST_MEMORY <= memory < math.inf:
        raise BadInputError("The solver's memory is a finite amount of at least 1 MB.")


def trial_slices(cone: Cone) -> int:
    """For the search. It depends on no clock and no threads, so that the answer does not."""
    slices = int(_SHARE_FOR_A_TRIAL * cone.cpu_seconds / _SECONDS_A_SLICE)
    return min(max(slices, _LEAST_TRIAL_SLICES), _MOST_TRIAL_SLICES)


def solved(cone: Cone, must_stop: MustStop, is_verbose: bool) -> list[Values] | None:
    is_shown = is_verbose and cone.seconds >= _LEAST_SECONDS_WITH_PROGRESS
    with progress("Solving", cone.entries * is_shown, "entries") as advance:
        return cone.solve(must_stop, advance)


def _shortage_text(cone: Cone) -> str:
    free = system_memory().free
    cure = f"add --memory {math.ceil(cone.bytes / 1e9)}"
    if cone.bytes > free:
        cure = f"this machine has {size_text(free)} free"
    return (
        f"Solving this position in about {duration_text(cone.seconds)} takes "
        f"{size_text(cone.bytes)} of memory: {cure}. Searching instead, which may give only bounds."
    )


def exact_answer(root: Root, lows: dict[Move, int], highs: dict[Move, int], error: float) -> Answer:
    """From proven bounds on each move, which hold to within the tables' `error`."""

    def described(low: int, high: int) -> tuple[float | None, Bounds]:
        margin = 0.0 if low == CERTAIN or high == 0 else error + ROUNDING
        bounds = max(chance_of(low) - margin, 0.0), min(chance_of(high) + margin, 1.0)
        return chance_of(low) if low == high else None, bounds

    options = [MoveValue(m, *described(lows[m], highs[m]), dice) for m, dice in root.dice.items()]
    value, bounds = described(root.value(lows), root.value(highs))
    # A win at once settles the position, though other moves may be left with only their bounds.
    source = "solved" if lows == highs or bounds == (1, 1) else "bounded"
    value = value if source == "solved" else None
    return in_playing_order(Answer(root.position, root.die, value, bounds, source, tuple(options)))
