"""Measures `solve` on positions from play, beside the released solver, and the cone's kernel.

Needs the five-stone tables, and 12 GB of free memory for nine stones.
"""

import argparse
import itertools
import json
import os
import shlex
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np

from measuring import EWN, Run, Targets, best_seconds, run
from mustwin.core.deadline import Deadline
from mustwin.ewn import Position, open_tables, solve
from mustwin.ewn.search.cone.kernel import WIDTH, Matrix
from mustwin.ewn.search.cone.retrograde import Cone
from mustwin.ewn.search.root import Root

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from references import Played, played

FIRST_ROWS = 20  # For each number of stones. Their values come from another program.
START_ON_4X4 = "123./45.f/6.ed/.cba r"


def command(position: object, options: argparse.Namespace, *more: object, ewn=EWN) -> Run:
    words = [
        *ewn,
        "solve",
        position,
        "--json",
        "--tables",
        open_tables(options.tables).folder,
        *more,
    ]
    return run(list(map(str, words)), watch_memory=True)


def checked(row: Played, source: str, value: float | None) -> None:
    assert source == "solved", row.position
    assert row.value is None or abs(value - row.value) < 3e-4, row.position


def middle_games(options: argparse.Namespace, targets: Targets) -> None:
    """In one process, so start-up is left out."""
    tables = open_tables(options.tables)
    solve(played(7)[-1].position, tables=tables, seconds=60)
    for stones in (6, 7, 8):
        times, unsolved = [], 0
        for row in played(stones):
            start = time.perf_counter()
            answer = solve(row.position, tables=tables, seconds=30)
            times.append(time.perf_counter() - start)
            if answer.source == "solved" or len(times) <= FIRST_ROWS:
                checked(row, answer.source, answer.value)
            unsolved += answer.source != "solved"
        for some in (times[:FIRST_ROWS], times):
            print(
                f"        {stones} stones, {len(some)} rows: median {median(some):.3f} s, "
                f"longest {max(some):.2f} s, {np.mean(np.array(some) <= 1):.0%} within 1 s"
            )
        print(f"        Not solved within 30 s and 3 GB: {unsolved}", flush=True)
        if stones > 6:
            targets.at_most(
                "The longest of the first rows, s", max(times[:FIRST_ROWS]), 10 ** (stones - 7)
            )
    targets.at_most("Their median, s", median(times[:FIRST_ROWS]), 2)
    largest = max(played(8)[:FIRST_ROWS], key=lambda row: row.cone)
    targets.at_most(
        "The largest as a command, GB", command(largest.position, options).memory / 1e9, 3
    )
    print(f"        A whole command for a small cone: {command(played(7)[13].position, options)}")


def release(options: argparse.Namespace, targets: Targets) -> None:
    """Whole commands. The release is stopped after a minute, so the ratio is a lower bound."""
    if not options.release:
        return
    theirs, ours = [], []
    for row in played(8):
        old = command(row.position, options, "--seconds", 60, ewn=shlex.split(options.release))
        if old.wall > 10:
            new = command(row.position, options)
            answer, source = json.loads(new.output), json.loads(old.output)["source"]
            checked(row, answer["source"], answer["value"])
            print(
                f"        {row.position}: {new.wall:.1f} s, against {old.wall:.0f} s ({source})",
                flush=True,
            )
            theirs, ours = [*theirs, old.wall], [*ours, new.wall]
        if len(ours) == 5:
            break
    targets.at_least("Times as fast as the release", sum(theirs) / sum(ours), 10)


def nine_stones(options: argparse.Namespace, targets: Targets) -> None:
    for row in sorted(played(9), key=lambda row: row.cone):
        limit = ("--memory", 12 if row.cone <= 2e10 else options.memory)
        forecast = json.loads(command(row.position, options, *limit, "--dry-run").output)
        foreseen = f"{forecast['seconds']:.0f} s and {forecast['bytes'] / 1e9:.1f} GB"
        title = f"{row.cone:.1e} entries, foreseen as {foreseen}"
        if not forecast["fits"] and row.cone > 2e10:
            print(f"        {title}: does not fit", flush=True)
            continue
        done = command(row.position, options, *limit)
        answer = json.loads(done.output)
        checked(row, answer["source"], answer["value"])
        print(f"        {title}: {done}, {done.memory / 1e9:.1f} GB")
        print(f"        {row.position} is worth {answer['value']:.5f}", flush=True)
        if row.cone <= 2e10:
            targets.at_most("Seconds", done.wall, 60)
            targets.at_most("GB", done.memory / 1e9, 12)
    print(f"        A start on 4x4: {command(START_ON_4X4, options, '--dry-run').output}", end="")


def timed_pass(position: Position, jobs: int) -> tuple[float, float]:
    """Seconds in all and CPU-seconds, with planning and the first touch of the memory."""
    start, cpu = time.perf_counter(), time.process_time()
    assert Cone([Root(position, None)], 16, jobs).solve(Deadline(None))
    return time.perf_counter() - start, time.process_time() - cpu


def traffic(matrix: Matrix, wave_starts: list[int], tiles: int) -> int:
    """The bytes that must move to and from memory, if only a strip's own rows stay in the cache."""
    vectors = 0
    for first, end in itertools.pairwise(wave_starts):
        for start in range(first, end, WIDTH):
            strip = slice(start, min(start + WIDTH, end))
            stones = matrix.rows[strip]
            vectors += tiles * len(np.unique(stones["moves"]))
            vectors += 2 * tiles * np.count_nonzero(matrix.slots[strip])  # A write also reads.
            is_hit = matrix.columns_on[:tiles, stones["place"].ravel()] != 0
            _, first_uses = np.unique(stones["without"], return_index=True)
            vectors += np.count_nonzero(is_hit[:, first_uses])
    return int(vectors) * WIDTH * 2


def kernel(options: argparse.Namespace, targets: Targets) -> None:
    rows = sorted(played(8)[:FIRST_ROWS], key=lambda row: row.cone)
    position = rows[len(rows) // 2].position
    cone = Cone([Root(position, None)], 16, 1)
    timed_pass(position, 2)
    pairs = [(timed_pass(position, 1), timed_pass(position, 2)) for _ in range(5)]
    alone, both = (min(pair[n] for pair in pairs) for n in (0, 1))
    with tempfile.TemporaryDirectory() as scratch:
        builds = [
            run([*EWN, "build", "--json", "--tables", f"{scratch}{os.sep}{n}"]) for n in range(2)
        ]
        start_up = run([*EWN, "build", "--stones", "2", "--tables", scratch]).cpu
    builder = json.loads(builds[0].output)["entries"] / (min(b.cpu for b in builds) - start_up)
    rate = cone.entries / both[1]
    print(f"        The median cone has {cone.entries:.2g} entries: {rate:.3g} a CPU-second")
    targets.at_least(f"Against the table builder's {builder:.3g}", rate / builder, 1)
    targets.at_least(f"Two threads, {both[0]:.2f} s, against one", alone[0] / both[0], 1.7)
    source, target = np.ones((2, 1 << 28), np.uint8)
    adding = 3 * len(source) / best_seconds(lambda: np.add(source, target, out=target))
    plan = cone._plan
    moved = traffic(plan.matrix, plan.wave_starts, plan.shape[0])
    rate = moved / alone[0]
    print(
        f"        One thread moves {moved / cone.entries:.1f} bytes an entry, {rate:.2g} a second"
    )
    print(f"        That is {rate / adding:.0%} of the {adding:.2g} of adding two arrays")


def main() -> None:
    parts = {part.__name__: part for part in (kernel, middle_games, release, nine_stones)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, nargs="+", default=list(parts))
    parser.add_argument("--release", help="the `ewn` command of the release")
    parser.add_argument(
        "--memory", type=float, default=12, help="GB, for cones beyond 2e10 entries"
    )
    parser.add_argument("--tables", type=Path)
    options, targets = parser.parse_args(), Targets()
    for name in options.only:
        parts[name](options, targets)
    targets.exit()


if __name__ == "__main__":
    main()
