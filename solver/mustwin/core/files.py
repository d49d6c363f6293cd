"""Writing files so that a fault leaves either the old one or the whole new one."""

import contextlib
import errno
import os
import sys
import uuid
from collections.abc import Iterator
from pathlib import Path

from mustwin.core.errors import StorageError


@contextlib.contextmanager
def storage_errors(action: str, path: Path) -> Iterator[None]:
    """Turns an operating system's error into one that names the file and the cure."""
    try:
        yield
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else str(error)
        full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        cure = " Free some space, or choose another folder, and try again." if full else ""
        raise StorageError(f"Cannot {action} {path}: {cause}.{cure}") from error


def flush(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file.fileno())


def publish(draft: Path, path: Path) -> None:
    """Gives a complete file its name, once it is safely on the disk."""
    flush(draft)
    draft.replace(path)
    if sys.platform != "win32":
        # The name is only durable once its folder is. Some network filesystems refuse that.
        with contextlib.suppress(OSError):
            folder = os.open(path.parent, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a path to write, which becomes `path` if no error is raised."""
    draft = path.with_name(f"{path.name}.{uuid.uuid4().hex[:8]}.partial")
    with storage_errors("write", path):
        try:
            yield draft
            publish(draft, path)
        finally:
            draft.unlink(missing_ok=True)


def set_aside(path: Path) -> Path:
    """Frees a name without deleting what has it."""
    number = 1
    while (aside := path.with_name(f"{path.name}.aside-{number}")).exists():
        number += 1
    return path.rename(aside)


def create_new(path: Path, content: bytes) -> bool:
    """Returns False if the name is taken."""
    with storage_errors("write", path):
        try:
            file = path.open("xb")
        except FileExistsError:
            return False
        try:
            with file:
                file.write(content)
        except BaseException:
            path.unlink()
            raise
    return True
