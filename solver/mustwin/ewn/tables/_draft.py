"""A table's file while it is being written, under a name that no reader looks for."""

import contextlib
import threading
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from mustwin._core import sealed
from mustwin._core.errors import DamagedTableError
from mustwin._core.files import flush, publish, storage_errors
from mustwin._core.mapping import drop_pages, map_file, start_flush, write_through
from mustwin.ewn.tables._format import (
    TABLE_FORMAT,
    attributes_of,
    digest_of,
    index_of,
    published_digest,
    slab_checksum,
)
from mustwin.ewn.tables._journal import Journal
from mustwin.ewn.tables._layout import Layout, Run

Checksums = dict[int, int]  # By slab.


class Draft:
    """Any process may `map`, `open`, `write` and `flush`. The rest is for the lock's holder."""

    def __init__(self, folder: Path, layout: Layout) -> None:
        self.layout = layout
        self._final_path = folder / layout.spec.file_name
        self._path = folder / f"{layout.spec.file_name}.partial"
        self._journal = Journal(folder / f"{layout.spec.file_name}.partial-slabs")
        self.checksums: Checksums = {}  # Of the slabs that are done.
        self._plain_write = threading.Lock()
        self._file: BinaryIO | None = None
        self._writable: NDArray[np.uint8] | None = None

    @property
    def bytes_on_disk(self) -> int:
        """What an earlier build has left, holes aside."""
        with self._writing():
            if not self._path.exists():
                return 0
            status = self._path.stat()
        return min(
            getattr(status, "st_blocks", status.st_size) * 512, self.layout.size, status.st_size
        )

    def listed_slabs(self) -> Checksums:
        """What an earlier build claims to have written."""
        with self._writing():
            listed = self._journal.read() if self._path.exists() else {}
        return {
            slab: checksum for slab, checksum in listed.items() if slab < self.layout.slab_count
        }

    def create(self) -> None:
        with self._writing(), self._path.open("ab") as file:
            file.truncate(sealed.bulk_start() + self.layout.size)
            self._journal.start()

    def map(self) -> NDArray[np.uint8]:
        """The values. The map follows this machine's writes, and sees what others have flushed."""
        with self._writing(), self._path.open("rb") as file:
            return map_file(file)[sealed.bulk_start() :]

    def open(self, many_writers: bool = False) -> None:
        """A filesystem serves one plain write at a time for each file. Others may use a map."""
        with self._writing():
            self._file = self._path.open("r+b", buffering=0)
            if many_writers:
                self._writable = map_file(self._file, writable=True)[sealed.bulk_start() :]

    def close(self) -> None:
        file, self._file, self._writable = self._file, None, None
        self._journal.close()
        if file:
            with self._writing():
                file.close()

    def write(self, run: Run, content: NDArray[np.uint8]) -> Checksums:
        """Also sets the disk going, so that flushing falls on no single thread."""
        assert self._file
        size, offset = self.layout.slab_bytes, sealed.bulk_start() + run.start
        pieces = (content[start : start + size] for start in range(0, run.size, size))
        checksums = dict(zip(run.slabs, map(slab_checksum, pieces), strict=True))
        if not (self._plain_write.locked() and self._write_through_map(run, content)):
            with self._plain_write, self._writing():
                self._file.seek(offset)
                while len(content):
                    content = content[self._file.write(content.data) :]
        start_flush(self._file, offset, run.size)
        return checksums

    def _write_through_map(self, run: Run, content: NDArray[np.uint8]) -> bool:
        values = self._writable
        return values is not None and write_through(values[run.start :][: run.size], content)

    def drop_from_cache(self, stretch: range, values: NDArray[np.uint8]) -> None:
        """Takes a stretch of the values that `map` gave."""
        assert self._file
        pages = values[stretch.start : stretch.stop]
        drop_pages(self._file, sealed.bulk_start() + stretch.start, pages)

    def note(self, checksums: Checksums) -> None:
        with self._writing():
            self._journal.add(checksums)
        self.checksums.update(checksums)

    def flush(self) -> None:
        with self._writing():
            flush(self._path)

    def publish(self) -> None:
        """Gives the file its name. Windows refuses that while a map of it is left."""
        self.close()
        layout = self.layout
        checksums = np.array([self.checksums[n] for n in range(layout.slab_count)], "<u8")
        digest = digest_of(checksums)
        if published_digest(layout.spec) not in (None, digest):
            self.discard()
            raise DamagedTableError(
                f"{self._final_path} came out with another digest than the published one, and was "
                "not kept. Suspect this machine's memory or disk, and build again."
            )
        attributes = attributes_of(layout) | {"digest": digest}
        index = index_of(layout) | {"slab_checksums": checksums}
        values = sealed.Bulk("values", layout.size * 8 // layout.spec.bits, layout.spec.dtype)
        with self._writing():
            sealed.write_around(self._path, TABLE_FORMAT, attributes, index, values)
            publish(self._path, self._final_path)
        self.discard()

    def discard(self) -> None:
        for path in (self._journal.path, self._path):
            with contextlib.suppress(OSError):  # Whatever is left is checked before it is used.
                path.unlink()

    def _writing(self) -> contextlib.AbstractContextManager[None]:
        return storage_errors("write", self._final_path)
