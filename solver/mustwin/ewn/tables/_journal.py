"""Lists the slabs of an unfinished table as they are written, so that a build can go on from there.

Nothing here is trusted or flushed: a slab is kept only if it still matches its checksum. It is then
right even if its successors were lost, since they will come out the same again.
"""

import contextlib
import threading
from pathlib import Path
from typing import BinaryIO

import numpy as np

_HEADER = b"mustwin slabs 1\n"
_ENTRY = np.dtype([("slab", "<u8"), ("checksum", "<u8")])


class Journal:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._file: BinaryIO | None = None
        self._lock = threading.Lock()

    def read(self) -> dict[int, int]:
        return dict(np.frombuffer(self._whole_entries(), _ENTRY).tolist())

    def start(self) -> None:
        """Keeps the whole entries that are there, and drops a torn one."""
        kept = len(self._whole_entries())
        with self.path.open("ab") as file:
            file.truncate(len(_HEADER) + kept if kept else 0)
            if not kept:
                file.write(_HEADER)

    def _whole_entries(self) -> bytes:
        data = self.path.read_bytes() if self.path.exists() else b""
        entries = data.removeprefix(_HEADER) if data.startswith(_HEADER) else b""
        return entries[: len(entries) - len(entries) % _ENTRY.itemsize]

    def add(self, checksums: dict[int, int]) -> None:
        with self._lock:
            self._file = self._file or self.path.open("ab")
            self._file.write(np.array(list(checksums.items()), _ENTRY).tobytes())
            self._file.flush()

    def close(self) -> None:
        file, self._file = self._file, None
        if file:
            with contextlib.suppress(OSError):  # `add` has already reported it.
                file.close()
