"""Solves whole slabs, one after another, in one thread's memory."""

import numpy as np
from numpy.typing import NDArray

from mustwin.ewn.tables._index import blocks_of
from mustwin.ewn.tables._kernel import solve_blocks
from mustwin.ewn.tables._layout import MOST_SLAB_BYTES, Layout, Slab
from mustwin.ewn.tables._spec import Spec
from mustwin.ewn.tables._steps import Steps
from mustwin.ewn.tables._view import View
from mustwin.ewn.tables._workspace import Workspace, workspace_for


class SlabSolver:
    def __init__(self, view: View, steps: Steps) -> None:
        self._view = view
        self._steps = steps
        self._content = np.empty(MOST_SLAB_BYTES, np.uint8)
        self._workspaces: dict[Spec, Workspace] = {}

    def prepare(self, layout: Layout) -> None:
        """Compiles or loads the kernel. In the main thread, Ctrl-C can interrupt that."""
        self._run(layout.spec, blocks_of(self._view, layout, layout.slab(0))[:0])

    def solve(self, layout: Layout, slab: Slab) -> NDArray[np.uint8]:
        """The slab's bytes, until the next call. All that it leads to must be in the view."""
        self._run(layout.spec, blocks_of(self._view, layout, slab))
        self._content[slab.blocks * layout.block_bytes : slab.size] = 0
        return self._content[: slab.size]

    def _run(self, spec: Spec, blocks: NDArray[np.int64]) -> None:
        if spec not in self._workspaces:
            self._workspaces[spec] = workspace_for(spec)
        out = self._content.view(spec.dtype)
        solve_blocks(self._view.array, self._steps, blocks, self._workspaces[spec], out)
