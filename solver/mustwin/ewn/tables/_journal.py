"""Lists the slabs of an unfinished table as they are written, so that a build can go on from there.

Nothing here is trusted or flushed: a slab is kept only if it still matches its checksum. It is then
right even if its successors were lost, since they will come out the same again.
"""

from pathlib import Path

import numpy as np

_HEADER = b"mustwin slabs 1\n"
_ENTRY = np.dtype([("slab", "<u8"), ("checksum", "<u8")])


class Journal:
    def __init__(self, path: Path) -> None:
        self.path = path

    def read(self) -> dict[int, int]:
        data = self.path.read_bytes() if self.path.exists() else b""
        count = (len(data) - len(_HEADER)) // _ENTRY.itemsize if data.startswith(_HEADER) else 0
        return dict(np.frombuffer(data, _ENTRY, count, len(_HEADER)).tolist()) if count else {}

    def start(self) -> None:
        """Keeps the whole entries that are there, and drops a torn one."""
        count = len(data := self.path.read_bytes()) if self.path.exists() else 0
        with self.path.open("ab") as file:
            if count and data.startswith(_HEADER):
                file.truncate(count - (count - len(_HEADER)) % _ENTRY.itemsize)
            else:
                file.truncate(0)
                file.write(_HEADER)

    def add(self, checksums: dict[int, int]) -> None:
        with self.path.open("ab") as file:
            file.write(np.array(list(checksums.items()), _ENTRY).tobytes())
