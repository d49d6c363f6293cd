"""`solve`, `analyse` and `bound`. They differ only in their limits, and in what they accept."""

import os
from pathlib import Path
from typing import cast

from mustwin.ewn.answer import Answer, SampledAnswer
from mustwin.ewn.plan import DEFAULT_MEMORY, Limits, Want
from mustwin.ewn.planner import Planner, Run
from mustwin.ewn.rules.position import Position, read_position, require_unfinished
from mustwin.ewn.sampling.draws import Draws, open_draws
from mustwin.ewn.sampling.interval import Bounder, Goal
from mustwin.ewn.solver.move_bounds import MoveBounds
from mustwin.ewn.tables.probe.api import Tables

DEFAULT_SECONDS = 1.0


def solve(
    position: Position | str,
    die: int | None = None,
    *,
    tables: Tables | None = None,
    seconds: float | None = None,
    within: float | None = None,
    memory: float = DEFAULT_MEMORY,
    fraction: bool = False,
    jobs: int | None = None,
) -> Answer:
    """The value of a position and of its moves to within 0.0006, or else proven bounds.

    It ends once the position is solved, or its bounds are `within` so many percentage points, or
    `seconds` or `memory` bytes allow no narrower ones. It works on `jobs` threads (all cores).
    `fraction` adds the rational value, and uses no tables.
    """
    limits = Limits(seconds=seconds, within=within, memory=memory, jobs=jobs)
    return solving(tables, limits, fraction).answer(*_checked(position, die))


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
    The time starts once the code is compiled and the tables are open. An exact solution may take
    `memory` bytes and `jobs` threads (all cores).
    """
    limits = Limits(seconds=usual_seconds(seconds, depth), depth=depth, memory=memory, jobs=jobs)
    return Planner(tables, Want.ESTIMATE, limits, book).answer(*_checked(position, die))


def bound(
    position: Position | str,
    die: int | None = None,
    *,
    tables: Tables | None = None,
    seconds: float | None = None,
    within: float | None = None,
    samples: int | None = None,
    confidence: float = 0.99,
    solve: bool = True,
    seed: int | None = None,
    resume: str | os.PathLike[str] | None = None,
    memory: float = DEFAULT_MEMORY,
    jobs: int | None = None,
) -> SampledAnswer:
    """An interval that holds the true value with that `confidence`, for any position.

    It samples until the interval is `within` so many percentage points (2.5), or for `seconds`, or
    for so many `samples`. It proves bounds instead where that is cheaper, unless `solve` is False.
    `resume` names a file that keeps the draws. `tables` make it quicker and narrower.
    """
    goal = Goal(seconds=seconds, within=within, samples=samples, confidence=confidence)
    position, die = _checked(position, die)
    planner = bounding(tables, goal, solve, memory, jobs)
    with open_draws(seed, None if resume is None else Path(resume)) as draws:
        return cast(SampledAnswer, start_bounding(planner, position, die, goal, draws).finish())


def _checked(position: Position | str, die: int | None) -> tuple[Position, int | None]:
    position, die = read_position(position, die)
    require_unfinished(position)
    return position, die


def usual_seconds(seconds: float | None, depth: int | None) -> float | None:
    return DEFAULT_SECONDS if seconds is None and depth is None else seconds


def solving(tables: Tables | None, limits: Limits, fraction: bool) -> Planner:
    return (
        Planner(None, Want.FRACTION, limits) if fraction else Planner(tables, Want.BOUNDS, limits)
    )


def bounding(
    tables: Tables | None, goal: Goal, may_solve: bool, memory: float, jobs: int | None
) -> Planner:
    limits = Limits(
        seconds=goal.seconds, within=goal.width, samples=goal.samples, memory=memory, jobs=jobs
    )
    return Planner(tables, Want.INTERVAL if may_solve else Want.SAMPLES, limits)


def start_bounding(
    planner: Planner,
    position: Position,
    die: int | None,
    goal: Goal,
    draws: Draws,
    proven: MoveBounds | None = None,
) -> Run:
    run = planner.start(position, die, proven=proven)
    run.sampling = Bounder(run.proven, goal, draws)
    return run
