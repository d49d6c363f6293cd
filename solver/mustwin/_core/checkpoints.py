"""Saves a long job as it goes, so that a kill loses little."""

import contextlib
import threading
from collections.abc import Callable, Iterator

from mustwin._core.deadline import MustStop

SECONDS_BETWEEN_SAVES = 20.0


@contextlib.contextmanager
def saving_regularly(save: Callable[[], None], must_stop: MustStop) -> Iterator[MustStop]:
    """Saves from another thread, and once more at any end.

    Yields whether the job must stop, which it also must once saving has failed.
    """
    is_over, failures = threading.Event(), []

    def keep_saving() -> None:
        try:
            while not is_over.wait(SECONDS_BETWEEN_SAVES):
                save()
        except Exception as error:
            failures.append(error)

    saver = threading.Thread(target=keep_saving, daemon=True)
    saver.start()
    try:
        yield lambda: must_stop() or bool(failures)
    finally:
        is_over.set()
        saver.join()
        save()
    if failures:
        raise failures[0]
