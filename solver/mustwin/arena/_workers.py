"""A match's games on several processes, through joblib."""

import logging
import os
import sys
import threading
import time
import uuid
import warnings
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from typing import NamedTuple

import joblib
import psutil
from joblib.externals.loky import process_executor

from mustwin._core.errors import MustwinError
from mustwin.arena._pairing import Conditions, Entrant, Played
from mustwin.arena._players import Player

_log = logging.getLogger("mustwin")
# Long enough to hide joblib's cost, and short enough for progress and for an even finish.
_SECONDS_A_BATCH = 0.2
_MOST_PAIRS_A_BATCH = 500


class _Batch(NamedTuple):
    games: list[Played]
    warnings: list[str]
    seconds: float


def play_on_workers(
    conditions: Conditions, entrants: Sequence[Entrant], games: int, workers: int
) -> Generator[Played, None, None]:
    pairs = 1

    def batches() -> Iterator[range]:
        numbers = range(0)
        while numbers.stop < games:
            numbers = range(numbers.stop, min(numbers.stop + 2 * pairs, games))
            yield numbers

    parallel = joblib.Parallel(workers, return_as="generator_unordered", batch_size=1)
    task = joblib.delayed(_play_batch)
    results = parallel(task(conditions, entrants, numbers, os.getpid()) for numbers in batches())
    try:
        for batch in results:
            fitting = _SECONDS_A_BATCH / max(batch.seconds, 1e-6) * len(batch.games) / 2
            pairs = min(max(round(fitting), 1), _MOST_PAIRS_A_BATCH)
            for warning in batch.warnings:
                _log.warning("%s", warning)
            yield from batch.games
    except BrokenExecutor as error:
        raise MustwinError(
            "A worker process died: a player has killed it, or memory ran out."
        ) from error
    finally:
        with warnings.catch_warnings(action="ignore"):  # That unfinished tasks are dropped.
            results.close()


class _Worker:
    """What a worker process keeps between batches."""

    def __init__(self, owner: int) -> None:
        self.players: dict[uuid.UUID, Player] = {}
        self.warnings: list[str] = []
        if owner != os.getpid():  # Joblib stays in the same process where it cannot start others.
            sys.stdout = sys.stderr
            # Loky would take mapped tables for a leak, and keep restarting the process.
            process_executor._MAX_MEMORY_LEAK_SIZE = sys.maxsize
            _log.addFilter(self._hold_back)
            threading.Thread(target=_exit_with, args=(owner,), daemon=True).start()

    def _hold_back(self, record: logging.LogRecord) -> bool:
        self.warnings.append(record.getMessage())
        return False


_workers: dict[int, _Worker] = {}


def _play_batch(
    conditions: Conditions, entrants: Sequence[Entrant], numbers: range, owner: int
) -> _Batch:
    worker = _workers.get(owner) or _workers.setdefault(owner, _Worker(owner))
    for entrant in entrants:
        if entrant.identity not in worker.players:
            worker.players[entrant.identity] = entrant.make()
    players, start = [worker.players[entrant.identity] for entrant in entrants], time.perf_counter()
    games = [conditions.paired_game(players, number) for number in numbers]
    said, worker.warnings = worker.warnings, []
    return _Batch(games, said, time.perf_counter() - start)


def _exit_with(owner: int) -> None:
    """Otherwise a run that is killed outright would leave its workers playing."""
    try:
        process = psutil.Process(owner)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    finally:
        os._exit(1)
