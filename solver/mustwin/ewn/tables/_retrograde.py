"""The backward pass: threads solve and write slabs, while one more flushes and publishes."""

import functools
from collections.abc import Callable
from pathlib import Path

from mustwin._core.jobs import run_together
from mustwin.ewn.tables._draft import Draft
from mustwin.ewn.tables._file import TableFile
from mustwin.ewn.tables._schedule import Schedule
from mustwin.ewn.tables._slab_solver import SlabSolver
from mustwin.ewn.tables._steps import steps_for
from mustwin.ewn.tables._view import View


class BackwardPass:
    """Fills drafts of one board and precision, on sound tables that hold all else they need."""

    def __init__(self, folder: Path, drafts: list[Draft], sound: list[TableFile]) -> None:
        self._folder = folder
        self._drafts = {draft.layout.spec: draft for draft in drafts}
        self._schedule = Schedule({draft.layout: set(draft.checksums) for draft in drafts})
        board = drafts[0].layout.spec.board
        self._view = View(board)
        for table in sound:
            self._view.attach(table.layout, table.values, table.checked)
        self._steps = steps_for(board, max(max(s.mover, s.waiter) for s in self._drafts))
        SlabSolver(self._view, self._steps).prepare(drafts[0].layout)

    def run(self, jobs: int, on_entries: Callable[[int], None]) -> None:
        solve = functools.partial(self._solve_slabs, on_entries)
        try:
            for draft in self._drafts.values():
                self._view.attach(draft.layout, draft.map())
            run_together([self._keep_files, *[solve] * jobs], self._schedule.stop)
        finally:
            for draft in self._drafts.values():
                self._view.detach(draft.layout)

    def _solve_slabs(self, on_entries: Callable[[int], None]) -> None:
        solver = SlabSolver(self._view, self._steps)
        while work := self._schedule.take_slab():
            spec, slab = work
            draft = self._drafts[spec]
            draft.note({slab.number: draft.write(slab, solver.solve(draft.layout, slab))})
            self._schedule.slab_written(spec, slab)
            on_entries(slab.blocks * draft.layout.block_entries)

    def _keep_files(self) -> None:
        while chore := self._schedule.take_chore():
            for spec in chore.specs:
                if chore.complete:
                    self._publish(self._drafts[spec])
                else:
                    self._drafts[spec].flush()
            if chore.complete:
                self._schedule.published(chore.specs)

    def _publish(self, draft: Draft) -> None:
        self._view.detach(draft.layout)
        draft.publish()
        table = TableFile(self._folder, draft.layout.spec)
        self._view.attach(table.layout, table.values, table.checked)
