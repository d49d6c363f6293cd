"""What runs on a Dask worker."""

import contextlib
import functools
import hashlib
import threading
from importlib import metadata
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mustwin.ewn.tables._draft import Checksums, Draft
from mustwin.ewn.tables._file import TableFile
from mustwin.ewn.tables._layout import USUAL_SLABS_A_RUN, layout_of
from mustwin.ewn.tables._slab_solver import SlabSolver
from mustwin.ewn.tables._spec import Spec
from mustwin.ewn.tables._steps import steps_for
from mustwin.ewn.tables._view import View

_BUILDER = ("_core/*.py", "ewn/*.py", "ewn/tables/*.py")


@functools.cache
def code_version() -> str:
    """The release, and a hash of the builder, which also tells checkouts apart."""
    package = Path(__file__).parents[2]
    paths = (path for part in _BUILDER for path in sorted(package.glob(part)))
    sources = b"".join(path.read_bytes() for path in paths)
    return f"{metadata.version('mustwin')}+{hashlib.sha256(sources).hexdigest()[:8]}"


class _Bench:
    """One thread's maps for one table."""

    def __init__(self, folder: Path, spec: Spec) -> None:
        self.view = View(spec.board)
        for smaller in spec.after_captures:
            table = TableFile(folder, smaller)
            self.view.attach(table.layout, table.values, table.checked)
        self.solver = SlabSolver(self.view, steps_for(spec.board, max(spec.mover, spec.waiter)))
        self.folder, self.twin, self.level = folder, spec.twin, -1
        self._values: NDArray[np.uint8] | None = None

    def see_down_to(self, level: int, drops_levels: bool) -> None:
        if level == self.level:
            return
        layout = layout_of(self.twin)
        # A resumed build may find one twin already finished.
        is_finished = (self.folder / self.twin.file_name).exists()
        draft = Draft(self.folder, layout)
        values = TableFile(self.folder, self.twin).values if is_finished else draft.map()
        # Mapping anew makes a network filesystem look again. The old map keeps its pages.
        if self._values is None:
            self._values = values
            self.view.attach(layout, values)
        if drops_levels and not is_finished:
            with contextlib.closing(draft):
                draft.open()
                draft.drop_from_cache(range(layout.bytes_out_of_reach(level)), self._values)
        self.level = level


_benches: dict[tuple[str, int, Spec], _Bench] = {}


def solve_slabs(
    build: str, folder: str, spec: Spec, numbers: list[int], drops_levels: bool
) -> Checksums:
    """Solves, writes and flushes slabs of one level."""
    key, layout = (build, threading.get_ident(), spec), layout_of(spec)
    if any(other != build for other, _, _ in list(_benches)):
        release()
    bench = _benches.get(key) or _benches.setdefault(key, _Bench(Path(folder), spec))
    level = layout.slab(numbers[0]).level
    bench.see_down_to(level, drops_levels)
    draft = Draft(Path(folder), layout)
    checksums: Checksums = {}
    with contextlib.closing(draft):
        draft.open()
        for run in layout.runs(level, numbers, USUAL_SLABS_A_RUN):
            checksums |= draft.write(run, bench.solver.solve(layout, run))
        draft.flush()
    return checksums


def release() -> None:
    """Lets go of all maps. A task that is still running keeps its own."""
    _benches.clear()
