"""One board's tables, opened and checked as probes come to need them.

There is no lock, which a fork could inherit while it is held. Threads that race here agree on one
`TableFile` through `setdefault`, and then only repeat each other's writes.
"""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mustwin.core.errors import MissingTableError
from mustwin.core.files import storage_errors
from mustwin.ewn.rules.packed import NO_MOVE
from mustwin.ewn.tables.folder import missing_table
from mustwin.ewn.tables.index.geometry import Integers
from mustwin.ewn.tables.index.table_index import TableIndex
from mustwin.ewn.tables.probe.lookup import find_all, read_all, wanted_by
from mustwin.ewn.tables.spec import Spec
from mustwin.ewn.tables.storage.reader import TableFile

FINEST_FIRST = (32, 16)


class TableSet:
    def __init__(self, folder: Path, board: int, precisions: tuple[int, ...] = FINEST_FIRST):
        self.folder = folder
        self.board = board
        self.opened: dict[tuple[int, int], TableFile] = {}
        self._precisions = precisions
        self._index = TableIndex(board)
        self.array = self._index.array

    def table(self, mover: int, waiter: int) -> TableFile:
        """A missing table is looked for again each time, since a build may be running."""
        table = self.opened.get((mover, waiter))
        if table is None:
            table = self.opened.setdefault((mover, waiter), self._open(mover, waiter))
        if not self._index.holds(table.layout):
            self._index.attach(table.layout, table.values, table.checked)
        return table

    def _open(self, mover: int, waiter: int) -> TableFile:
        specs = [Spec(self.board, mover, waiter, bits) for bits in self._precisions]
        for spec in specs:
            with storage_errors("read", self.folder):
                exists = (self.folder / spec.file_name).exists()
            if exists:
                return TableFile(self.folder, spec)
        raise missing_table(self.folder, specs[-1])

    def values(self, sides: Integers, skip_missing: bool = False) -> NDArray[np.float64]:
        """Looks up rows of packed positions or markers. Rows without a table may be overwritten."""
        handles = np.empty(len(sides), np.int64)
        find_all(self.array, sides, handles)
        while len(sides) and handles.min() < 0:
            for handle in np.unique(handles[handles < 0]).tolist():
                try:
                    self.fetch(handle)
                except MissingTableError:
                    if not skip_missing:
                        raise
                    sides[handles == handle, 0] = NO_MOVE
            find_all(self.array, sides, handles)
        values = np.empty(len(sides))
        read_all(handles, values)
        return values

    def fetch(self, handle: int) -> None:
        """Opens the table, or checks the slab, that a negative handle asks for."""
        mover, waiter, slab = wanted_by(handle)
        table = self.table(mover, waiter)
        if slab is not None:
            table.check_slab(slab)
