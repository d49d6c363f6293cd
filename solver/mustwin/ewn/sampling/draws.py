"""Series of draws: made on threads, and kept in a file so that a run can go on.

A draw depends only on the seed, its series and its number. So the threads change no result, and a
run that is resumed finds what it would have drawn.
"""

import contextlib
import functools
import itertools
import math
import secrets
import threading
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mustwin.core import hdf5
from mustwin.core.deadline import MustStop
from mustwin.core.errors import BadInputError
from mustwin.core.files import storage_errors
from mustwin.core.threads import run_together, saving_regularly
from mustwin.ewn.rules.position import is_whole
from mustwin.ewn.sampling.look_ahead import MOST_LEVEL
from mustwin.ewn.sampling.seer import Seer
from mustwin.ewn.search.engine import Sides
from mustwin.ewn.tables.probe.for_search import SearchTables

DRAWS_FORMAT = hdf5.Format("mustwin EWN draws", 1)
# More draws alone would not close the gap that the seer opens, so later ones look further ahead.
_FIRST_LEVEL, _LEVELS_A_DOUBLING = 16, 2
_FIRST_DRAWS, _FIRST_STRICT_DRAWS = 16, 256  # A strict bound needs more draws, so cheaper ones.
_POLL_SECONDS = 0.01


class Series(NamedTuple):
    """The draws that bound one side's chance from below, in a position or in a mix of them."""

    board: int
    mix: tuple[tuple[Sides, float], ...]
    is_for_mover: bool
    is_strict: bool
    least_level: int = 0  # No part of its name, as draws of any level are valid.

    @property
    def name(self) -> str:
        parts = (f"{mover},{waiter},{weight:.9f}" for (mover, waiter), weight in self.mix)
        side = "mover" if self.is_for_mover else "waiter"
        return " ".join([f"{self.board}x{self.board}", side, *["strict"] * self.is_strict, *parts])

    def level_of(self, number: int) -> int:
        doublings = math.log2(
            1 + number / (_FIRST_STRICT_DRAWS if self.is_strict else _FIRST_DRAWS)
        )
        level = _FIRST_LEVEL + int(_LEVELS_A_DOUBLING * doublings)
        return min(max(level, self.least_level), MOST_LEVEL)


class Draws:
    def __init__(self, seed: int | None, path: Path | None) -> None:
        if seed is not None and not (is_whole(seed) and seed >= 0):
            raise BadInputError(f"seed is a whole number from 0, not {seed!r}.")
        self.seed, self._path = secrets.randbits(32) if seed is None else int(seed), path
        self._scores: dict[str, list[float]] = {}
        if path is None:
            return
        with storage_errors("read", path):
            is_new = not path.exists()
        if is_new:
            self._save()  # So that a path that cannot be written fails before the work.
            return
        content = hdf5.read_whole(path, DRAWS_FORMAT)
        self.seed = int(content["seed"])
        if seed not in (None, self.seed):
            raise BadInputError(f"{path} was drawn with the seed {self.seed}, not {seed}.")
        parts = np.split(content["scores"], np.cumsum(content["counts"]))
        self._scores = {
            n.decode(): p.tolist() for n, p in zip(content["series"], parts, strict=False)
        }

    def of(self, series: Series) -> list[float]:
        return self._scores.setdefault(series.name, [])

    @contextlib.contextmanager
    def saving(self, must_stop: MustStop) -> Iterator[MustStop]:
        if self._path is None:
            yield must_stop
            return
        with saving_regularly(self._save, must_stop) as must_end:
            yield must_end

    def _save(self) -> None:
        assert self._path
        scores = {name: list(each) for name, each in dict(self._scores).items()}
        datasets = {
            "series": np.array(list(scores), "S"),
            "counts": np.array(list(map(len, scores.values())), np.int64),
            "scores": np.array(list(itertools.chain(*scores.values())), np.float64),
        }
        hdf5.write_whole(self._path, DRAWS_FORMAT, {"seed": str(self.seed)}, datasets)


class Sampler:
    """Making one does all that is slow only once. After it has been stopped it draws no more."""

    def __init__(self, draws: Draws, search_tables: SearchTables, jobs: int) -> None:
        self.draws, materials = draws, search_tables.check_small()
        self._require_tables = functools.partial(search_tables.require, materials)
        self._seers = [Seer(search_tables, materials) for _ in range(jobs)]
        self._seers[0].draw((1, 1), True, 0, np.random.default_rng(0))

    def extend(
        self, counts: Mapping[Series, int], must_stop: MustStop, on_draw: Callable[[], None]
    ) -> bool:
        """Brings each series to so many draws, all at the same pace. False if it had to stop."""
        scores = {series: self.draws.of(series) for series in counts}
        tasks = [
            (n, series) for series in counts for n in range(len(scores[series]), counts[series])
        ]
        tasks.sort(key=lambda task: task[0], reverse=True)
        early: dict[tuple[int, Series], float] = {}
        lock, is_over, left = threading.Lock(), threading.Event(), len(tasks)

        def take() -> tuple[int, Series] | None:
            with lock:
                return tasks.pop() if tasks else None

        def work(seer: Seer) -> None:
            nonlocal left
            while (task := take()) and (score := self._draw(seer, *task)) is not None:
                self._require_tables()  # A draw from a table that was overwritten must not count.
                with lock:
                    early[task], series, left = score, task[1], left - 1
                    while (len(scores[series]), series) in early:
                        scores[series].append(early.pop((len(scores[series]), series)))
                    if not left:
                        is_over.set()
                on_draw()

        def watch() -> None:
            while not (must_stop() or is_over.wait(_POLL_SECONDS)):
                pass
            stop()

        def stop() -> None:
            is_over.set()
            for seer in self._seers if left else ():
                seer.halt()

        if tasks and not must_stop():
            run_together([watch, *(functools.partial(work, seer) for seer in self._seers)], stop)
        return not left

    def _draw(self, seer: Seer, number: int, series: Series) -> float | None:
        level, total = series.level_of(number), 0.0
        for sides, weight in series.mix:
            dice = np.random.default_rng([self.draws.seed, number, series.is_for_mover, *sides])
            if (score := seer.draw(sides, series.is_for_mover, level, dice)) is None:
                return None
            total += weight * score
        return total
