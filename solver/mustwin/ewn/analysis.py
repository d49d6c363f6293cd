"""The one place that chooses where an answer comes from.

The book comes first, wherever it is deeper than a search would get. Then come the tables, an exact
solver where one can finish in time, and last a search that deepens until its time is up.
"""

import functools
import gc
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from mustwin.core.deadline import Deadline, MustStop, check_seconds
from mustwin.core.threads import checked_jobs
from mustwin.ewn.answer import Answer, MoveValue
from mustwin.ewn.opening.files import BOOK, deepest_answer
from mustwin.ewn.rules.position import Move, Position, read_position, require_unfinished
from mustwin.ewn.search.cone.retrograde import Cone, warm_up
from mustwin.ewn.search.engine import SLICE_NODES, Engine, borrowed_engine
from mustwin.ewn.search.root import (
    MOST_DEPTH,
    Root,
    best_horizon,
    buckets_for_depth,
    chance_of,
    check_depth,
    move_values,
    sides_of,
)
from mustwin.ewn.search.solver import (
    DEFAULT_MEMORY,
    check_memory,
    exact_answer,
    solved,
    trial_slices,
)
from mustwin.ewn.search.state import CERTAIN, TO_THE_END
from mustwin.ewn.search.tie_breaks import in_playing_order, tie_break
from mustwin.ewn.tables.probe.api import Tables, search_tables_of
from mustwin.ewn.tables.probe.for_search import SearchTables, no_tables

DEFAULT_SECONDS = 1.0

# A solve is tried if the `cone_size` is at most this much for each node that it may take.
_CONE_A_NODE = 400
_NODES_A_SECOND = 1.4e6
_SHARE_FOR_THE_DISK, _SHARE_BEFORE_SOLVING, _SHARE_FOR_SOLVING = 0.3, 0.1, 0.55
_SHARE_TO_GIVE_UP_THE_CONE = 0.8
_MOST_NODES_AT_A_DEPTH = 2_000_000
_SECONDS_FOR_THE_ANSWER = 0.002
# What a search takes in the opening, with the die known, on a fast core.
_SECONDS_FOR_SIX_PLIES, _TIMES_LONGER_A_PLY = 0.25, 6


def analyse(
    position: Position | str,
    die: int | None = None,
    *,
    tables: Tables | None = None,
    seconds: float | None = None,
    depth: int | None = None,
    book: bool = True,
    memory: float = DEFAULT_MEMORY,
    jobs: int | None = None,
) -> Answer:
    """The best answer that can be had in time, for any position. `source` says how good it is.

    The limit is one second unless given. A `depth` in plies alone makes the answer repeatable.
    The time starts once the code is compiled and the tables are open. With `tables`, an exact
    solution may take `memory` bytes and `jobs` threads (all cores).
    """
    position, die = read_position(position, die)
    require_unfinished(position)
    analyser = Analyser(tables, seconds, depth, book, memory, jobs)
    analyser.prepare(position.size)
    return analyser.answer(position, die)


class _Finding(NamedTuple):
    source: str
    values: dict[Move, int]
    depth: int | None = None
    error: float = 0.0


class Analyser:
    def __init__(
        self,
        tables: Tables | None,
        seconds: float | None,
        depth: int | None,
        book: bool = True,
        memory: float = DEFAULT_MEMORY,
        jobs: int | None = None,
    ) -> None:
        check_seconds(seconds)
        check_depth(depth)
        check_memory(memory)
        self._memory, self._jobs = memory, checked_jobs(jobs)
        self.seconds = DEFAULT_SECONDS if seconds is None and depth is None else seconds
        self._tables, self._depth = tables, depth
        self._buckets = _buckets_for(self.seconds, depth)
        self._books = [found.content for found in BOOK.usable(tables)] if book else []
        self._for_search: dict[int, SearchTables] = {}

    def prepare(self, board: int) -> SearchTables:
        """Does all that is slow only once."""
        search_tables = self._for_search[board] = search_tables_of(self._tables, board)
        _warm_up(board, self._buckets)
        for book in self._books:
            book.warm_up()
        if self.seconds is not None:
            search_tables.check_soon()
        return search_tables

    def prepare_cone(self, board: int) -> None:
        """Compiles or loads that solver too. A player does so before its clock runs."""
        if self._tables:
            warm_up(self._for_search[board].bits)

    def answer_game(self, game: Sequence[Position], is_exact: bool = False) -> list[Answer]:
        """With `is_exact`, one pass solves all from the earliest position that it can afford on.

        Under a time limit, that pass has the time of all the positions that it values.
        """
        known = self._solve_ending(game) if is_exact and game else {}
        return [known.get(position) or self.answer(position, None) for position in game]

    def _solve_ending(self, game: Sequence[Position]) -> dict[Position, Answer]:
        search_tables, roots = self.prepare(game[0].size), [Root(each, None) for each in game]
        beyond_tables = [root for root in roots if not search_tables.covers(root.position)]
        for first in range(len(beyond_tables)):
            later = beyond_tables[first:]
            cone = Cone(later, search_tables.bits, self._jobs)
            is_in_time = cone.seconds <= len(later) * (self.seconds or math.inf)
            is_affordable = is_in_time and cone.fits(self._memory)
            if is_affordable and (found := solved(cone, Deadline(None), is_verbose=True)):
                pairs = zip(later, found, strict=True)
                return {r.position: exact_answer(r, v, v, cone.error) for r, v in pairs}
        return {}

    def answer(self, position: Position, die: int | None) -> Answer:
        listed = deepest_answer(self._books, position, die)
        if listed and _is_deeper(listed, self._depth_within(self.seconds)):
            return listed
        search_tables = self._for_search.get(position.size) or self.prepare(position.size)
        if self._affordable_cone(Root(position, die), search_tables, self.seconds):
            self.prepare_cone(position.size)  # Before the time starts, and only if it is needed.
        root, found = self._think(position, die, self.seconds, best_only=False)
        if isinstance(found, Answer):
            return in_playing_order(found)
        if listed and _is_deeper(listed, found.depth):
            return listed
        if found.source == "solved":
            return exact_answer(root, found.values, found.values, found.error)
        options = (MoveValue(m, chance_of(found.values[m]), None, d) for m, d in root.dice.items())
        value = chance_of(root.value(found.values))
        estimate = Answer(position, die, value, None, "search", tuple(options), found.depth)
        return in_playing_order(estimate)

    def choose(self, position: Position, die: int, seconds: float | None) -> tuple[Move, str]:
        """The best move and its source. Faster than `answer`, which values all moves."""
        listed = deepest_answer(self._books, position, die)
        if listed and _is_deeper(listed, self._depth_within(seconds)):
            return listed.moves[0].move, listed.source
        _, found = self._think(position, die, seconds, best_only=True)
        if isinstance(found, Answer):
            return in_playing_order(found).moves[0].move, found.source
        if listed and _is_deeper(listed, found.depth):
            return listed.moves[0].move, listed.source
        best = max(found.values.values())
        tied = (move for move, value in found.values.items() if value == best)
        move = max(tied, key=lambda move: tie_break(position, move, chance_of(best)))
        return move, found.source

    def _depth_within(self, seconds: float | None) -> float:
        """About how deep a search of the opening would get."""
        times = math.inf if seconds is None else seconds / _SECONDS_FOR_SIX_PLIES
        return min(self._depth or math.inf, 6 + math.log(times, _TIMES_LONGER_A_PLY))

    def _think(
        self, position: Position, die: int | None, seconds: float | None, best_only: bool
    ) -> tuple[Root, _Finding | Answer]:
        search_tables = self._for_search.get(position.size) or self.prepare(position.size)
        deadline = Deadline(seconds and seconds - _SECONDS_FOR_THE_ANSWER)
        root = Root(position, die)
        cone = self._affordable_cone(root, search_tables, seconds)
        # Whatever the disk does, there is this answer, which touches no table.
        one_ply = move_values(root, best_horizon(position.size), 1)
        findings: list[_Finding | Answer] = [_Finding("search", one_ply, 1)]

        def work(must_stop: MustStop) -> None:
            search_tables.notice_changes()
            patience = None if seconds is None else Deadline(_SHARE_FOR_THE_DISK * seconds)
            if self._tables and search_tables.covers(position, patience):
                findings.append(self._tables.probe(position, die))
                return
            with borrowed_engine(self._buckets) as engine:
                while True:
                    engine.start(search_tables, best_horizon(position.size), seconds is None)
                    deepening = _Deepening(root, engine, one_ply, best_only, findings.append)
                    deepening.run(self._depth or MOST_DEPTH, seconds, must_stop, cone, self._memory)
                    # An untimed answer must not depend on which slabs happened to be checked.
                    if seconds is not None or not engine.has_missed:
                        return

        if seconds is None:
            work(deadline)
        else:
            deadline.run(work)
        return root, findings[-1]

    def _affordable_cone(
        self, root: Root, search_tables: SearchTables, seconds: float | None
    ) -> Cone | None:
        if self._tables is None or search_tables.holds(root.position):
            return None
        cone = Cone([root], search_tables.bits, self._jobs)
        if seconds is None:  # The answer must not depend on the machine's cores.
            is_in_time = cone.cpu_seconds <= _nodes_for(self._depth or 1) / _NODES_A_SECOND
        else:
            is_in_time = cone.seconds <= _SHARE_FOR_SOLVING * seconds
        return cone if is_in_time and cone.may_fit(self._memory) else None


def _is_deeper(listed: Answer, searched_depth: float | None) -> bool:
    """An exact answer has no depth."""
    return searched_depth is not None and (listed.depth or 0) > searched_depth


class _Deepening:
    """Iterative deepening, with one attempt to solve. Each finding is better than the last."""

    def __init__(
        self,
        root: Root,
        engine: Engine,
        one_ply: dict[Move, int],
        best_only: bool,
        publish: Callable[[_Finding], None],
    ) -> None:
        self._root, self._engine, self._publish = root, engine, publish
        self._values, self._best_only = one_ply, best_only
        self._depth = 0

    def run(
        self,
        depth: int,
        seconds: float | None,
        must_stop: MustStop,
        cone: Cone | None,
        memory: float,
    ) -> None:
        engine = self._engine
        nodes = _SHARE_FOR_SOLVING * seconds * _NODES_A_SECOND if seconds else _nodes_for(depth)
        if cone or engine.cone_size(sides_of(self._root.position)) <= _CONE_A_NODE * nodes:
            share = _SHARE_TO_GIVE_UP_THE_CONE if cone else _SHARE_FOR_SOLVING
            pause = Deadline(seconds and _SHARE_BEFORE_SOLVING * seconds)
            self._deepen(min(depth, 3), lambda: must_stop() or pause())
            give_up = Deadline(seconds and share * seconds)
            if cone:
                nodes = trial_slices(cone) * SLICE_NODES
            most_nodes = engine.nodes + nodes if cone or seconds is None else math.inf
            if self._solve(lambda: must_stop() or give_up() or engine.nodes >= most_nodes):
                return
            if seconds is None and engine.has_missed:  # The caller starts again.
                return
            if (
                cone
                and cone.fits(memory)
                and (found := cone.solve(lambda: must_stop() or give_up()))
            ):
                self._publish(_Finding("solved", found[0], error=cone.error))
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


def _nodes_for(depth: int) -> float:
    """What a solve may cost in place of a search of that depth."""
    return float(min(10 * 4**depth, _MOST_NODES_AT_A_DEPTH))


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
    no_tables(board).warm_up()
    for chance in (0, 1):
        tie_break(_corners(board), Move(1, "down"), chance)
    gc.collect()  # Or a full collection, of all that loading has left, falls within a move.
