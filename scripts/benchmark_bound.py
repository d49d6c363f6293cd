"""Measures how soon sampled intervals get narrow, and how often they miss. Needs the tables."""

import argparse
import itertools
import random
import sys
import time
from pathlib import Path
from statistics import median

from measuring import Targets
from mustwin.ewn import Position, Tables, bound, open_tables
from mustwin.ewn.opening.files import SETUPS
from mustwin.ewn.rules.setups import random_setup, setup_text, starting_position

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from references import played

STARTS, RUNS, DRAWS_A_RUN = 12, 300, 48
ROUNDING = 5e-5  # As far as the exact values have been seen to be off.


def seconds_to(width: float, position: Position, tables: Tables, limit: float) -> float:
    start = time.perf_counter()
    answer = bound(position, tables=tables, within=width, seconds=2 * limit, seed=1)
    seconds, (low, high) = time.perf_counter() - start, answer.interval
    print(
        f"        {position}: {low:.2%} to {high:.2%}, {answer.samples} draws, {seconds:.0f} s",
        flush=True,
    )
    return seconds


def starts(tables: Tables, targets: Targets) -> None:
    chance = random.Random(1)
    drawn = (
        starting_position(random_setup(chance), random_setup(chance), True) for _ in range(STARTS)
    )
    times = [seconds_to(1.25, position, tables, 60) for position in drawn]
    print(f"        The median is {median(times):.0f} s")
    targets.at_most("The longest to 1.25 points, s", max(times), 60)


def recommended(tables: Tables, targets: Targets) -> None:
    table = SETUPS.shipped.content
    setup = table.setup(int(table.mix(True).argmax()))
    seconds = seconds_to(0.5, starting_position(setup, setup, True), tables, 1800)
    targets.at_most(f"{setup_text(setup)} against itself to 0.5 points, s", seconds, 1800)


def coverage(tables: Tables, targets: Targets) -> None:
    rows = [row for stones in (9, 8, 7, 6) for row in played(stones) if row.value is not None]
    misses, widths = 0, []
    for seed, row in enumerate(itertools.islice(itertools.cycle(rows), RUNS)):
        answer = bound(row.position, tables=tables, samples=DRAWS_A_RUN, solve=False, seed=seed)
        low, high = answer.interval
        misses += not low - ROUNDING <= row.value <= high + ROUNDING
        widths.append(100 * (high - low))
    print(
        f"        {RUNS} runs on {len(rows)} positions, of a median of {median(widths):.2f} points"
    )
    targets.at_most("Misses", misses, RUNS // 100)


def main() -> None:
    parts = {part.__name__: part for part in (starts, recommended, coverage)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, nargs="+", default=list(parts))
    parser.add_argument("--tables", type=Path)
    options, targets = parser.parse_args(), Targets()
    tables = open_tables(options.tables)
    bound(played(7)[0].position, tables=tables, samples=1, solve=False)
    for name in options.only:
        parts[name](tables, targets)
    targets.exit()


if __name__ == "__main__":
    main()
