"""The backward pass: threads solve and write slabs, while one more flushes and publishes."""

import functools
from collections.abc import Callable
from pathlib import Path

import numpy as np

from mustwin._core.jobs import run_together
from mustwin.ewn.tables._draft import Draft
from mustwin.ewn.tables._file import TableFile
from mustwin.ewn.tables._layout import layout_of
from mustwin.ewn.tables._schedule import Schedule
from mustwin.ewn.tables._slab_solver import SlabSolver
from mustwin.ewn.tables._spec import Spec
from mustwin.ewn.tables._steps import steps_for
from mustwin.ewn.tables._view import View


class BackwardPass:
    """Builds `specs`, of one board and precision, on sound tables that hold all else they need."""

    def __init__(self, folder: Path, specs: list[Spec], sound: list[TableFile]) -> None:
        self._folder = folder
        layouts = [layout_of(spec) for spec in specs]
        self._drafts = {layout.spec: Draft(folder, layout) for layout in layouts}
        self._schedule = Schedule(layouts)
        self._view = View(specs[0].board)
        for table in sound:
            self._view.attach(table.layout, table.values, table.checked)
        self._steps = steps_for(specs[0].board, max(max(s.mover, s.waiter) for s in specs))
        SlabSolver(self._view, self._steps).prepare(layouts[0])

    def run(self, jobs: int, on_entries: Callable[[int], None]) -> None:
        solve = functools.partial(self._solve_slabs, on_entries)
        try:
            for draft in self._drafts.values():
                unchecked = np.zeros(draft.layout.slab_count, np.bool)
                self._view.attach(draft.layout, draft.create(), unchecked)
            run_together([self._keep_files, *[solve] * jobs], self._schedule.stop)
        finally:
            for draft in self._drafts.values():
                self._view.detach(draft.layout)
                draft.discard()

    def _solve_slabs(self, on_entries: Callable[[int], None]) -> None:
        solver = SlabSolver(self._view, self._steps)
        while work := self._schedule.take_slab():
            spec, slab = work
            draft = self._drafts[spec]
            draft.write(slab, solver.solve(draft.layout, slab))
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
