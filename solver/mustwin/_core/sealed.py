"""HDF5 files that name their format and its version, and carry a checksum of their bytes.

The checksum, or *seal*, is a line of text in the user block before the HDF5 data. It is written
last, and covers all that follows it but the *bulk*: one large dataset with checksums of its own.
"""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import h5py
import numpy as np
import xxhash

from mustwin._core.errors import DamagedTableError, MisplacedFileError, NewerFormatError

PAGE = 4096
_PREFIX = b"mustwin xxh3-64 "
_SEAL_BYTES = len(_PREFIX) + 17
# What h5py raises for bytes that it cannot make sense of.
_UNREADABLE = (OSError, KeyError, RuntimeError, TypeError, ValueError)


class Format(NamedTuple):
    name: str
    version: int


def create(path: Path, form: Format, attributes: dict[str, Any]) -> Any:
    """A new, open file, which is not sound until `seal` has been called."""
    # From this version of the HDF5 format on, the library checks its own metadata as it reads.
    file = h5py.File(
        path,
        "w",
        libver=("v110", "v110"),
        userblock_size=PAGE,
        alignment_threshold=PAGE,
        alignment_interval=PAGE,
        locking=False,
    )
    for name, value in {"format": form.name, "format_version": form.version, **attributes}.items():
        # Strings of variable length would lie in a heap that has no such check.
        file.attrs[name] = np.bytes_(value) if isinstance(value, str) else value
    return file


def reserve(file: Any, name: str, length: int, dtype: str) -> None:
    """Adds a contiguous dataset whose bytes the caller writes directly."""
    properties = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    properties.set_alloc_time(h5py.h5d.ALLOC_TIME_EARLY)
    properties.set_fill_time(h5py.h5d.FILL_TIME_NEVER)
    file.create_dataset(name, (length,), dtype, dcpl=properties)


def bytes_of(dataset: Any) -> range:
    """Where a contiguous dataset lies in its file."""
    start = dataset.id.get_offset()
    return range(start, start + dataset.nbytes)


def seal(path: Path, bulk: range) -> None:
    with path.open("r+b") as file:
        line = _seal_line(file, bulk)
        file.seek(0)
        file.write(line)


def check_seal(file: BinaryIO, path: Path, bulk: range) -> None:
    file.seek(0)
    if file.read(_SEAL_BYTES) != _seal_line(file, bulk):
        raise DamagedTableError(f"{path} is damaged: its header or index fails the checksum.")


def _seal_line(file: BinaryIO, bulk: range) -> bytes:
    file.seek(_SEAL_BYTES)
    checksum = xxhash.xxh3_64(file.read(max(bulk.start - _SEAL_BYTES, 0)))
    file.seek(max(bulk.stop, _SEAL_BYTES))
    while chunk := file.read(1 << 20):
        checksum.update(chunk)
    return _PREFIX + checksum.hexdigest().encode() + b"\n"


@contextlib.contextmanager
def reading(file: BinaryIO, path: Path, form: Format) -> Iterator[Any]:
    """Opens a file of a known format and version. The caller goes on to `check_seal`."""
    begins_like_ours = _PREFIX.startswith(file.read(len(_PREFIX)))
    foreign = MisplacedFileError(f"{path} is not a file of the kind '{form.name}'.")
    recognised = False
    try:
        with h5py.File(file, "r") as content:
            if text_of(content.attrs["format"]) != form.name:
                raise foreign
            recognised = True
            version = int(content.attrs["format_version"])
            if version > form.version:
                raise NewerFormatError(
                    f"{path} has format version {version}, and this mustwin reads up to "
                    f"{form.version}. Upgrade mustwin."
                )
            yield content
    except _UNREADABLE as error:
        if not (recognised or begins_like_ours):
            raise foreign from error
        cause = "it is truncated" if "truncated" in str(error) else "its header is unreadable"
        raise DamagedTableError(f"{path} is damaged: {cause}.") from error


def text_of(attribute: object) -> str:
    return attribute.decode(errors="replace") if isinstance(attribute, bytes) else str(attribute)
