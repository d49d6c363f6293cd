"""One writer at a time for a folder. Readers take no lock."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path

import filelock

from mustwin.core.errors import StorageError
from mustwin.core.files import storage_errors


@contextlib.contextmanager
def folder_lock(
    folder: Path, say: Callable[[str], None], name: str = ".build.lock"
) -> Iterator[None]:
    """Makes the folder and waits for its lock, which the system frees if the holder dies."""
    lock = filelock.FileLock(folder / name, mode=0o666)  # A folder may be shared.
    with storage_errors("write to", folder):
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout:
            say(f"Another build is running in {folder}. Waiting for it to finish.")
            lock.acquire()
    try:
        yield
    finally:
        lock.release()


@contextlib.contextmanager
def only_holder(path: Path, refusal: str) -> Iterator[None]:
    """Holds a lock file, or fails at once with `refusal`."""
    lock = filelock.FileLock(path)
    with storage_errors("write to", path.parent):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout:
            raise StorageError(refusal) from None
    try:
        yield
    finally:
        lock.release()
