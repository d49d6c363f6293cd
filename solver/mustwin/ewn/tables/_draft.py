"""A table's file while it is being written, under a name that no reader looks for."""

import contextlib
from pathlib import Path

import h5py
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
        self._bulk = range(0)

    def create(self) -> NDArray[np.uint8]:
        """Lays the file out, and returns a map of its values that follows the writes."""
        layout, spec = self.layout, self.layout.spec
        attributes = attributes_of(layout) | {"digest": digest_of(self._checksums)}
        with self._writing():
            with sealed.create(self._path, TABLE_FORMAT, attributes) as file:
                file.update(index_of(layout))
                file["slab_checksums"] = self._checksums.astype("<u8")
                sealed.reserve(file, "values", layout.size * 8 // spec.bits, spec.dtype)
                self._bulk = sealed.bytes_of(file["values"])
            with self._path.open("rb") as file:
                return map_file(file)[self._bulk.start : self._bulk.stop]

    def write(self, slab: Slab, content: NDArray[np.uint8]) -> None:
        """Any thread may call this. Plain writes cost less than a map, and report a full disk."""
        self._checksums[slab.number] = slab_checksum(content)
        with self._writing(), self._path.open("r+b") as file:
            file.seek(self._bulk.start + slab.start)
            file.write(content.data)

    def flush(self) -> None:
        with self._writing():
            flush(self._path)

    def publish(self) -> None:
        """Gives the file its name. Windows refuses that while a map of it is left."""
        digest = digest_of(self._checksums)
        if published_digest(self.layout.spec) not in (None, digest):
            raise DamagedTableError(
                f"{self._final_path} came out with another digest than the published one, and was "
                "not kept. Suspect this machine's memory or disk, and build again."
            )
        with self._writing():
            with h5py.File(self._path, "r+", locking=False) as file:
                file["slab_checksums"][:] = self._checksums
                file.attrs.modify("digest", np.bytes_(digest))
            sealed.seal(self._path, self._bulk)
            publish(self._path, self._final_path)

    def discard(self) -> None:
        with contextlib.suppress(OSError):  # The next build removes what is left.
            self._path.unlink()

    def _writing(self) -> contextlib.AbstractContextManager[None]:
        return storage_errors("write", self._final_path)
