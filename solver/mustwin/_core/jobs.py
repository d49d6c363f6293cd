"""Parallel work on threads, for loops that release the GIL."""

import contextlib
import itertools
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import joblib

from mustwin._core.deadline import MustStop

Item = TypeVar("Item")
Result = TypeVar("Result")


def all_cores() -> int:
    """The cores that this process may use, within any container's or scheduler's limits."""
    return int(joblib.cpu_count())


def run_together(loops: Sequence[Callable[[], None]], stop: Callable[[], None]) -> None:
    """Runs each loop on a thread of its own until all have returned.

    After a failure or Ctrl-C, `stop` must make the loops return. They are waited for even then, so
    that the caller can remove their files. One joblib call serves a whole job, since each call
    costs 10 ms of polling.
    """
    running = [threading.Lock() for _ in loops]

    def run(loop: Callable[[], None], lock: threading.Lock) -> None:
        with lock:
            loop()

    with _interrupted_only_once():
        try:
            joblib.Parallel(n_jobs=len(loops), backend="threading", batch_size=1)(
                joblib.delayed(run)(*pair) for pair in zip(loops, running, strict=True)
            )
        finally:
            stop()
            for lock in running:
                with lock:
                    pass


@contextlib.contextmanager
def _interrupted_only_once() -> Iterator[None]:
    """A second Ctrl-C would free memory that the threads are still using."""
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return

    def interrupt(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        raise KeyboardInterrupt

    signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)


def for_each(action: Callable[[Item], None], items: Iterator[Item], jobs: int) -> None:
    """Shares many short calls among `jobs` threads, in order."""
    share_out(lambda item, _: action(item), items, jobs, lambda: False)


def share_out(
    action: Callable[[Item, MustStop], None], items: Iterator[Item], jobs: int, must_stop: MustStop
) -> None:
    """Shares long calls. Each should return once its `MustStop` says so, as after Ctrl-C."""
    lock, stopped = threading.Lock(), threading.Event()

    def is_over() -> bool:
        return stopped.is_set() or must_stop()

    def loop() -> None:
        while not is_over():
            with lock:
                taken = list(itertools.islice(items, 1))
            if not taken:
                return
            action(taken[0], is_over)

    run_together([loop] * jobs, stopped.set)


def in_order(function: Callable[[Item], Result], items: list[Item], jobs: int) -> Iterator[Result]:
    """Like `map`, on threads. With one job it stays in this thread, where Ctrl-C arrives."""
    if jobs == 1:
        return map(function, items)
    parallel = joblib.Parallel(jobs, backend="threading", return_as="generator")
    results: Iterator[Result] = parallel(joblib.delayed(function)(item) for item in items)
    return results
