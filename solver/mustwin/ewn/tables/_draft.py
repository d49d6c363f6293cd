"""A table's file while it is being written, under a name that no reader looks for."""

import contextlib
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mustwin._core import sealed
from mustwin._core.errors import DamagedTableError
from mustwin._core.files import flush, publish, storage_errors
from mustwin._core.mapping import map_file
from mustwin.ewn.tables._format import (
    TABLE_FORMAT,
    attributes_of,
    digest_of,
    index_of,
    published_digest,
    slab_checksum,
)
from mustwin.ewn.tables._journal import Journal
from mustwin.ewn.tables._layout import Layout, Slab

Checksums = dict[int, int]  # By slab.


class Draft:
    """Any process may `map`, `write` and `flush`. The rest is for the one that holds the lock."""

    def __init__(self, folder: Path, layout: Layout) -> None:
        self.layout = layout
        self._final_path = folder / layout.spec.file_name
        self._path = folder / f"{layout.spec.file_name}.partial"
        self._journal = Journal(folder / f"{layout.spec.file_name}.partial-slabs")
        self.checksums: Checksums = {}  # Of the slabs that are done.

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

    def write(self, slab: Slab, content: NDArray[np.uint8]) -> int:
        """Returns the checksum. Plain writes cost less than a map, and report a full disk."""
        checksum = slab_checksum(content)
        with self._writing(), self._path.open("r+b") as file:
            file.seek(sealed.bulk_start() + slab.start)
            file.write(content.data)
        return checksum

    def note(self, checksums: Checksums) -> None:
        with self._writing():
            self._journal.add(checksums)
        self.checksums.update(checksums)

    def flush(self) -> None:
        with self._writing():
            flush(self._path)

    def publish(self) -> None:
        """Gives the file its name. Windows refuses that while a map of it is left."""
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
