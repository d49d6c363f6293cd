"""Solves runs of slabs, one after another, in one thread's memory."""

import numpy as np
from numpy.typing import NDArray

from mustwin.ewn.tables._index import blocks_of
from mustwin.ewn.tables._kernel import solve_blocks
from mustwin.ewn.tables._layout import MOST_RUN_BYTES, Layout, Run
from mustwin.ewn.tables._spec import Spec
from mustwin.ewn.tables._steps import Steps
from mustwin.ewn.tables._view import View
from mustwin.ewn.tables._workspace import Workspace, workspace_for


class SlabSolver:
    def __init__(self, view: View, steps: Steps) -> None:
        self._view = view
        self._steps = steps
        self._content = np.empty(MOST_RUN_BYTES, np.uint8)
        self._workspaces: dict[Spec, Workspace] = {}

    def prepare(self, layout: Layout) -> None:
        """Compiles or loads the kernel. In the main thread, Ctrl-C can interrupt that."""
        self._solve(layout.spec, blocks_of(self._view, layout, layout.slab(0))[:0])

    def solve(self, layout: Layout, run: Run) -> NDArray[np.uint8]:
        """The run's bytes, until the next call. All that it leads to must be in the view."""
        self._solve(layout.spec, blocks_of(self._view, layout, run))
        full = len(run.slabs) - 1
        for end in range(layout.slab_bytes, run.size, layout.slab_bytes):
            self._content[end - layout.slab_padding : end] = 0
        self._content[run.blocks * layout.block_bytes + full * layout.slab_padding : run.size] = 0
        return self._content[: run.size]

    def _solve(self, spec: Spec, blocks: NDArray[np.int64]) -> None:
        if spec not in self._workspaces:
            self._workspaces[spec] = workspace_for(spec)
        out = self._content.view(spec.dtype)
        solve_blocks(self._view.array, self._steps, blocks, self._workspaces[spec], out)
