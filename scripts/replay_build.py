"""Traces a real build on one worker, and replays its slabs through the real schedule on many cores.

The replay knows nothing of memory bandwidth or of the disk's speed, so it is an upper limit.
"""

import argparse
import heapq
import itertools
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any
from unittest import mock

from mustwin.ewn.tables import _draft, _index, _slab_solver
from mustwin.ewn.tables._build import build
from mustwin.ewn.tables._draft import Draft
from mustwin.ewn.tables._layout import layout_of
from mustwin.ewn.tables._schedule import Schedule
from mustwin.ewn.tables._spec import Spec, specs_up_to

Costs = dict[tuple[Spec, int | None], Counter[str]]  # By slab; None is a table's publication.


def trace(folder: Path, specs: list[Spec]) -> Costs:
    """Thread time, by part: "free" runs without the GIL, "file" in a write, and "all" in all."""
    costs: Costs = defaultdict(Counter)
    now: dict[str, Any] = {"costs": Counter(), "since": None}

    def timed(owner: Any, name: str, part: str) -> Any:
        function = getattr(owner, name)

        def wrapper(*arguments: Any) -> Any:
            start = time.thread_time()
            result = function(*arguments)
            own = costs[arguments[0].layout.spec, None] if name == "publish" else now["costs"]
            own[part] += time.thread_time() - start
            return result

        return mock.patch.object(owner, name, wrapper)

    def take_slab(schedule: Schedule, take: Any = Schedule.take_slab) -> Any:
        work = take(schedule)
        now["costs"]["all"] = time.thread_time() - (now["since"] or 0)
        now.update(
            costs=costs[work[0], work[1].number] if work else Counter(), since=time.thread_time()
        )
        return work

    with (
        timed(_slab_solver, "solve_blocks", "free"),
        timed(_index, "_list_blocks", "free"),
        timed(_draft, "slab_checksum", "checksum"),
        timed(Draft, "write", "file"),
        timed(Draft, "publish", "all"),
        mock.patch.object(Schedule, "take_slab", take_slab),
    ):
        build(folder, specs, jobs=1)
    return costs


def replay(costs: Costs, specs: list[Spec], cores: int, limits: set[str]) -> float:
    """Seconds. `limits` may hold "gil" and "file": each serves one thread at a time."""
    schedule = Schedule({layout_of(spec): () for spec in specs})
    left = {spec: layout_of(spec).slab_count for spec in specs}
    free_at: dict[object, float] = defaultdict(float)
    events: list[tuple[float, int, str, Spec, Any]] = []
    order, now, idle = itertools.count(), 0.0, cores

    def after(seconds: float, step: str, spec: Spec, slab: Any, queue: object = None) -> None:
        end = free_at[queue] = max(now, free_at[queue] if queue else 0) + seconds
        heapq.heappush(events, (end, next(order), step, spec, slab))

    while True:
        while idle and (work := schedule.take_ready_slab()):
            cost, idle = costs[work[0], work[1].number], idle - 1
            after(cost["all"] - cost["free"] - cost["file"], "solve", *work, "gil" in limits)
        if not events:
            return now
        now, _, step, spec, slab = heapq.heappop(events)
        cost = costs[spec, slab and slab.number]
        if step == "solve":
            after(cost["free"] + cost["checksum"], "write", spec, slab)
        elif step == "write":
            after(cost["file"] - cost["checksum"], "done", spec, slab, "file" in limits and spec)
        elif step == "done":
            schedule.slab_written(spec, slab)
            left[spec], idle = left[spec] - 1, idle + 1
            if not left[spec] and not left[spec.twin]:
                seconds = sum(costs[twin, None]["all"] for twin in {spec, spec.twin})
                after(seconds, "published", spec, None, "publisher")
        else:
            schedule.published({spec, spec.twin})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stones", type=int, default=6)
    parser.add_argument("--scratch", type=Path)
    options = parser.parse_args()
    specs = specs_up_to(options.stones, 5)
    with tempfile.TemporaryDirectory(dir=options.scratch) as scratch:
        build(Path(scratch, "warm-up"), specs[:1], jobs=1)
        costs = trace(Path(scratch, "traced"), specs)
    alone = replay(costs, specs, 1, set())
    print(f"{len(costs) - len(specs):,} slabs in {alone:.1f} s. Speed-up on 2, 16 and 64 cores:")
    for limits in (set(), {"gil"}, {"gil", "file"}):
        gains = (f"{alone / replay(costs, specs, cores, limits):5.1f}" for cores in (2, 16, 64))
        print(*gains, " limited by", " and ".join(["the order of levels", *sorted(limits)]))


if __name__ == "__main__":
    main()
