"""What runs on a Dask worker."""

import functools
import hashlib
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from importlib import metadata
from pathlib import Path

from mustwin.ewn.tables._draft import Checksums, Draft
from mustwin.ewn.tables._file import TableFile
from mustwin.ewn.tables._layout import layout_of
from mustwin.ewn.tables._slab_solver import SlabSolver
from mustwin.ewn.tables._spec import Spec
from mustwin.ewn.tables._steps import steps_for
from mustwin.ewn.tables._view import View

_SLABS_A_FLUSH = 8


@functools.cache
def code_version() -> str:
    """The release, and a hash of the builder, which also tells checkouts apart."""
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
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

    def see_down_to(self, level: int) -> None:
        if level != self.level:
            layout = layout_of(self.twin)
            # A resumed build may find one twin already finished.
            is_finished = (self.folder / self.twin.file_name).exists()
            draft = Draft(self.folder, layout)
            values = TableFile(self.folder, self.twin).values if is_finished else draft.map()
            # Mapping anew makes a network filesystem look again. The old map keeps its pages.
            if not self.view.holds(layout):
                self.view.attach(layout, values)
            self.level = level


_benches: dict[tuple[str, int, Spec], _Bench] = {}


def solve_slabs(build: str, folder: str, spec: Spec, numbers: list[int]) -> Checksums:
    """Solves, writes and flushes slabs of one level."""
    key, layout = (build, threading.get_ident(), spec), layout_of(spec)
    if any(other != build for other, _, _ in list(_benches)):
        release()
    bench = _benches.get(key) or _benches.setdefault(key, _Bench(Path(folder), spec))
    bench.see_down_to(layout.slab(numbers[0]).level)
    draft, checksums = Draft(Path(folder), layout), {}
    flushes: list[Future[None]] = []  # In the background, so that the last one has little to do.
    with ThreadPoolExecutor(1) as flusher:
        for slab in map(layout.slab, numbers):
            checksums[slab.number] = draft.write(slab, bench.solver.solve(layout, slab))
            if len(checksums) % _SLABS_A_FLUSH == 0 and all(f.done() for f in flushes):
                flushes.append(flusher.submit(draft.flush))
    for flush in flushes:
        flush.result()
    draft.flush()
    return checksums


def release() -> None:
    """Lets go of all maps. A task that is still running keeps its own."""
    _benches.clear()
