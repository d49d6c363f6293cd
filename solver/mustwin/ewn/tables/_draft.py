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
from mustwin.ewn.tables._layout import Layout, Slab

SUFFIX = ".partial"


class Draft:
    def __init__(self, folder: Path, layout: Layout) -> None:
        self.layout = layout
        self._final_path = folder / layout.spec.file_name
        self._path = folder / (layout.spec.file_name + SUFFIX)
        self._checksums = np.zeros(layout.slab_count, np.uint64)

    def create(self) -> NDArray[np.uint8]:
        """Returns a map of the values, which follows the writes."""
        with self._writing(), self._path.open("w+b") as file:
            file.truncate(sealed.bulk_start() + self.layout.size)
            return map_file(file)[sealed.bulk_start() :]

    def write(self, slab: Slab, content: NDArray[np.uint8]) -> None:
        """Any thread may call this. Plain writes cost less than a map, and report a full disk."""
        self._checksums[slab.number] = slab_checksum(content)
        with self._writing(), self._path.open("r+b") as file:
            file.seek(sealed.bulk_start() + slab.start)
            file.write(content.data)

    def flush(self) -> None:
        with self._writing():
            flush(self._path)

    def publish(self) -> None:
        """Gives the file its name. Windows refuses that while a map of it is left."""
        layout, digest = self.layout, digest_of(self._checksums)
        if published_digest(layout.spec) not in (None, digest):
            raise DamagedTableError(
                f"{self._final_path} came out with another digest than the published one, and was "
                "not kept. Suspect this machine's memory or disk, and build again."
            )
        attributes = attributes_of(layout) | {"digest": digest}
        index = index_of(layout) | {"slab_checksums": self._checksums.astype("<u8")}
        values = sealed.Bulk("values", layout.size * 8 // layout.spec.bits, layout.spec.dtype)
        with self._writing():
            sealed.write_around(self._path, TABLE_FORMAT, attributes, index, values)
            publish(self._path, self._final_path)

    def discard(self) -> None:
        with contextlib.suppress(OSError):  # The next build removes what is left.
            self._path.unlink()

    def _writing(self) -> contextlib.AbstractContextManager[None]:
        return storage_errors("write", self._final_path)
