"""Measures the solver, the evaluator and the players. Needs the five-stone tables."""

import argparse
import json
import sys
import time
from pathlib import Path

import numpy as np

from measuring import EWN, Targets, run
from mustwin.ewn import Limit, Tables, make_player, open_tables, solve
from mustwin.ewn.search.evaluation.network import Scratch, evaluate_all, shipped_network
from mustwin.ewn.search.evaluation.race import race_table
from mustwin.ewn.search.root import sides_of
from plain_solver import PlainSolver

TESTS = Path(__file__).parents[1] / "tests"
sys.path.append(str(TESTS))
from references import references  # noqa: E402

BEST, SECONDS = "best:seconds=0.1", 0.1
_ROWS_A_PLAIN_SOLVE = 8  # All rows would take the plain solver a quarter of an hour.


def solver(tables: Tables, targets: Targets) -> None:
    rows, times = references("6-stones", "midgame"), {}
    solve(rows[0].position, tables=tables)
    for row in rows:
        start = time.perf_counter()
        answer = solve(row.position, tables=tables)
        times[row.position] = time.perf_counter() - start
        assert answer.source == "solved"
        assert row.error_of(answer) <= 5e-5
    midgame = references("midgame")
    mean = np.mean([times[row.position] for row in midgame])
    print(f"        All {len(rows)} rows are right. A midgame row takes {mean:.3f} s")

    plain, some, plain_seconds = PlainSolver(), midgame[::_ROWS_A_PLAIN_SOLVE], 0.0
    plain.value(references("2-to-5-stones")[0].position)
    for row in some:
        plain.clear()
        start = time.perf_counter()
        assert abs(plain.value(row.position) - row.value) < 1e-11
        plain_seconds += time.perf_counter() - start
    ours = sum(times[row.position] for row in some)
    title = f"{len(some)} rows in {ours:.1f} s, against the plain solver's {plain_seconds:.0f} s"
    targets.at_least(title, plain_seconds / ours, 10)
    del plain

    slowest = max(times, key=times.__getitem__)
    used = run([*EWN, "solve", str(slowest), "--tables", str(tables.folder)], watch_memory=True)
    targets.at_most("Memory for the slowest row, GB", used.memory / 1e9, 4)
    worst = max(row.error_of(solve(row.position)) for row in some)
    targets.at_most("Worst error without tables", worst, 1e-12)


def evaluator(tables: Tables, targets: Targets) -> None:
    rows = references("midgame")
    sides, chances = np.array([sides_of(row.position) for row in rows]), np.empty(len(rows))
    evaluate_all(shipped_network(), race_table(5), Scratch.zeros(1), sides, chances)
    error = np.sqrt(np.mean((chances - [row.value for row in rows]) ** 2))
    targets.at_most("The evaluator's rms error", error, 0.03)


def _losses(spec: str, tables: Tables, name: str) -> tuple[list[float], float]:
    """What each roll's move loses, and the longest move in seconds."""
    player, losses, longest = make_player(spec, tables), [], 0.0
    for row in references(name):
        for die in range(1, 7):
            start = time.perf_counter()
            move = player.choose(row.position, die, Limit())
            longest = max(longest, time.perf_counter() - start)
            losses.append(row.loss_of(move, die))
    return losses, longest


def moves(tables: Tables, targets: Targets) -> None:
    losses, longest = _losses(BEST, tables, "midgame")
    targets.at_most(f"Points lost a move by {BEST}", 100 * np.mean(losses), 0.02)
    targets.at_most("Its longest overrun, ms", 1000 * (longest - SECONDS), 20)
    losses, _ = _losses(BEST, tables, "2-to-5-stones")
    targets.at_most("Its worst loss inside the tables", max(losses), tables.error)
    losses, _ = _losses("race:depth=6", tables, "midgame")
    targets.at_most("Points lost a move by race:depth=6", 100 * np.mean(losses), 0.26)
    for spec in (f"{BEST},tables=no", "classic:depth=6", "uct", "greedy", "random"):
        print(f"        {spec}: {100 * np.mean(_losses(spec, tables, 'midgame')[0]):.3g}")


def matches(tables: Tables, targets: Targets) -> None:
    pairings = [
        (BEST, "race:depth=6", 1200),
        (f"{BEST},tables=no", "race:depth=6", 200),
        *((BEST, other, 200) for other in ("classic:depth=6", "uct", "greedy", "random")),
    ]
    longest = 0.0
    for a, b, games in pairings:
        options = [
            "--games",
            str(games),
            "--seed",
            "1",
            "--json",
            "--no-records",
            "--tables",
            str(tables.folder),
        ]
        report = json.loads(run([*EWN, "match", a, b, *options]).output)
        print(
            f"        {a} against {b}, {games} games: {report['score']:.1%} +- "
            f"{report['margin']:.1%}, without luck {report['adjusted_score']:.1%} +- "
            f"{report['adjusted_margin']:.1%}; moves from {report['players'][0]['sources']}",
            flush=True,
        )
        assert report["forfeits"] == 0
        longest = max(longest, report["players"][0]["longest_move_seconds"])
        if games == 1200:
            targets.at_least("Its score without luck, %", 100 * report["adjusted_score"], 53)
    targets.at_most("The longest overrun, ms", 1000 * (longest - SECONDS), 20)


def main() -> None:
    parts = {part.__name__: part for part in (evaluator, solver, moves, matches)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, nargs="+", default=list(parts))
    parser.add_argument("--tables", type=Path)
    options, targets = parser.parse_args(), Targets()
    for name in options.only:
        parts[name](open_tables(options.tables), targets)
    targets.exit()


if __name__ == "__main__":
    main()
