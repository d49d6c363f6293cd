"""One board's table files, opened as probes come to need them. It loads no compiled code.

There is no lock, which a fork could inherit while it is held. Threads that race here agree on one
`TableFile` through `setdefault`, and then only repeat each other's writes.
"""

from pathlib import Path

from mustwin.core.files import storage_errors
from mustwin.ewn.tables.folder import missing_table
from mustwin.ewn.tables.spec import Spec
from mustwin.ewn.tables.storage.reader import TableFile

FINEST_FIRST = (32, 16)


class TableFiles:
    def __init__(self, folder: Path, board: int, precisions: tuple[int, ...] = FINEST_FIRST):
        self.folder = folder
        self.board = board
        self.opened: dict[tuple[int, int], TableFile] = {}
        self._precisions = precisions

    def table(self, mover: int, waiter: int) -> TableFile:
        """A missing table is looked for again each time, since a build may be running."""
        table = self.opened.get((mover, waiter))
        return table or self.opened.setdefault((mover, waiter), self._open(mover, waiter))

    def has(self, mover: int, waiter: int) -> bool:
        """Far quicker than `table`'s error, whose advice takes a millisecond."""
        return (mover, waiter) in self.opened or self._finest(mover, waiter) is not None

    def _open(self, mover: int, waiter: int) -> TableFile:
        if spec := self._finest(mover, waiter):
            return TableFile(self.folder, spec)
        raise missing_table(self.folder, Spec(self.board, mover, waiter, self._precisions[-1]))

    def _finest(self, mover: int, waiter: int) -> Spec | None:
        specs = (Spec(self.board, mover, waiter, bits) for bits in self._precisions)
        with storage_errors("read", self.folder):
            return next((spec for spec in specs if (self.folder / spec.file_name).exists()), None)

    def any_is_replaced(self) -> bool:
        return any(table.is_replaced() for table in list(self.opened.values()))
