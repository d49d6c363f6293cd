"""The backward pass: threads solve and write runs of slabs, and publish what is complete."""

import functools
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mustwin._core.jobs import run_together
from mustwin.ewn.tables._draft import Draft
from mustwin.ewn.tables._file import TableFile
from mustwin.ewn.tables._plan import read_only_once
from mustwin.ewn.tables._schedule import Schedule
from mustwin.ewn.tables._slab_solver import SlabSolver
from mustwin.ewn.tables._spec import Spec
from mustwin.ewn.tables._steps import steps_for
from mustwin.ewn.tables._view import View


class BackwardPass:
    """Fills drafts of one board and precision, on sound tables that hold all else they need."""

    def __init__(self, folder: Path, drafts: list[Draft], sound: list[TableFile], jobs: int):
        self._folder = folder
        self._drafts = {draft.layout.spec: draft for draft in drafts}
        self._schedule = Schedule({draft.layout: set(draft.checksums) for draft in drafts}, jobs)
        self._jobs, self._passing = jobs, read_only_once(list(self._drafts))
        self._maps: dict[Spec, NDArray[np.uint8]] = {}
        board = drafts[0].layout.spec.board
        self._view = View(board)
        for table in sound:
            self._view.attach(table.layout, table.values, table.checked)
        self._steps = steps_for(board, max(max(s.mover, s.waiter) for s in self._drafts))
        SlabSolver(self._view, self._steps).prepare(drafts[0].layout)

    def run(self, on_entries: Callable[[int], None]) -> None:
        try:
            for spec, draft in self._drafts.items():
                self._maps[spec] = draft.map()
                self._view.attach(draft.layout, self._maps[spec])
                draft.open(many_writers=self._jobs > 1)
            loop = functools.partial(self._work, on_entries)
            run_together([loop] * self._jobs, self._schedule.stop)
        finally:
            for draft in self._drafts.values():
                self._unmap(draft)

    def _work(self, on_entries: Callable[[int], None]) -> None:
        solver = SlabSolver(self._view, self._steps)
        while work := self._schedule.take():
            draft = self._drafts[work.spec]
            if work.run is None:
                self._publish(draft)
            else:
                if work.unneeded and work.spec in self._passing:
                    draft.drop_from_cache(work.unneeded, self._maps[work.spec])
                draft.note(draft.write(work.run, solver.solve(draft.layout, work.run)))
                on_entries(work.run.blocks * draft.layout.block_entries)
            self._schedule.finish(work)

    def _publish(self, draft: Draft) -> None:
        self._unmap(draft)
        draft.publish()
        table = TableFile(self._folder, draft.layout.spec)
        self._view.attach(table.layout, table.values, table.checked)

    def _unmap(self, draft: Draft) -> None:
        self._view.detach(draft.layout)
        self._maps.pop(draft.layout.spec, None)
