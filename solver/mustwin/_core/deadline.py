"""Stopping work: at a deadline, even while it waits for a disk, or at a signal."""

import contextlib
import numbers
import signal
import threading
import time
from collections.abc import Callable, Iterator

from mustwin._core.errors import BadInputError

MustStop = Callable[[], bool]

_MOST_SECONDS = 1e6
_SECONDS_TO_WIND_UP = 0.002


def stop_after(seconds: float | None) -> MustStop:
    if seconds is None:
        return lambda: False
    deadline = time.monotonic() + seconds
    return lambda: time.monotonic() >= deadline


def run_until(deadline: float, work: Callable[[MustStop], None]) -> None:
    """Returns when `work` has, or else at the deadline, which is in `time.monotonic` seconds.

    `work` should publish its results as it goes, and return soon once its argument says so.
    """
    abandoned, failures = threading.Event(), []

    def run() -> None:
        try:
            work(lambda: abandoned.is_set() or time.monotonic() >= deadline - _SECONDS_TO_WIND_UP)
        except Exception as error:
            failures.append(error)

    worker = threading.Thread(target=run, daemon=True)
    worker.start()
    try:
        worker.join(max(deadline - time.monotonic(), 0))
    finally:
        abandoned.set()
    if failures:
        raise failures[0]


@contextlib.contextmanager
def terminating_like_ctrl_c() -> Iterator[None]:
    """So that `kill` too lets a run report, and end its child processes."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)


def check_seconds(seconds: float | None) -> None:
    if seconds is not None and not (
        isinstance(seconds, numbers.Real) and 0 < seconds <= _MOST_SECONDS
    ):
        raise BadInputError(
            f"seconds is above 0 and at most {_MOST_SECONDS:,.0f}, not {seconds!r}."
        )
