"""One writer at a time for a folder. Readers take no lock."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path

import filelock

from mustwin._core.files import storage_errors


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
