"""Hands out slabs as they become ready, and tables as they become complete."""

import threading
from collections.abc import Container, Mapping
from typing import NamedTuple

from mustwin.ewn.tables._layout import Layout, Slab
from mustwin.ewn.tables._spec import Spec

_FLUSH_BYTES = 32 << 20


class Chore(NamedTuple):
    """Twins to publish, or else one table to flush."""

    specs: set[Spec]
    complete: bool


class _Progress:
    def __init__(self, layout: Layout, done: Container[int]) -> None:
        self.layout = layout
        self._waiting = (layout.slab(n) for n in range(layout.slab_count) if n not in done)
        self.next_slab = next(self._waiting, None)
        counts = {
            level: sum(n not in done for n in layout.slabs_at(level)) for level in layout.levels
        }
        self.unwritten = {level: count for level, count in counts.items() if count}
        self.unflushed_bytes = 0
        self.workers = 0
        self.needs = layout.spec.after_captures

    def take(self) -> tuple[Spec, Slab]:
        slab, self.next_slab = self.next_slab, next(self._waiting, None)
        assert slab
        self.workers += 1
        return self.layout.spec, slab

    @property
    def open_level(self) -> int:
        """The highest level with a slab still to be written, or -1."""
        return next(iter(self.unwritten), -1)


class Schedule:
    """A slab is ready once the smaller tables are published and its twin's higher levels written.

    Tables are served in the order given, so a later one only fills the gaps of an earlier one.
    """

    def __init__(self, done: Mapping[Layout, Container[int]]) -> None:
        """Takes the tables to build, with the slabs that need no building."""
        self._unpublished = {layout.spec: _Progress(layout, done[layout]) for layout in done}
        lock = threading.Lock()
        self._slab_ready = threading.Condition(lock)
        self._chore_ready = threading.Condition(lock)

    def take_slab(self) -> tuple[Spec, Slab] | None:
        """Waits for a slab to solve. None means that there will be no more."""
        with self._slab_ready:
            while self._unpublished:
                if work := self.take_ready_slab():
                    return work
                self._slab_ready.wait()
        return None

    def take_ready_slab(self) -> tuple[Spec, Slab] | None:
        """Does not wait, and takes no lock."""
        for table in self._unpublished.values():
            if self._is_ready(table):
                return self._less_busy_twin(table).take()
        return None

    def _is_ready(self, table: _Progress) -> bool:
        twin = self._unpublished.get(table.layout.spec.twin)
        if table.next_slab is None or (twin and twin.open_level > table.next_slab.level):
            return False
        return self._unpublished.keys().isdisjoint(table.needs)

    def _less_busy_twin(self, table: _Progress) -> _Progress:
        """A filesystem lets only one thread at a time write to a file."""
        twin = self._unpublished.get(table.layout.spec.twin)
        return twin if twin and twin.workers < table.workers and self._is_ready(twin) else table

    def slab_written(self, spec: Spec, slab: Slab) -> None:
        with self._slab_ready:
            table = self._unpublished.get(spec)
            if table is None:  # Stopped.
                return
            table.workers -= 1
            table.unwritten[slab.level] -= 1
            table.unflushed_bytes += slab.size
            if not table.unwritten[slab.level]:
                del table.unwritten[slab.level]
                self._slab_ready.notify_all()
            if not table.unwritten or table.unflushed_bytes >= _FLUSH_BYTES:
                self._chore_ready.notify()

    def take_chore(self) -> Chore | None:
        """Waits for work on the files. Flushing early keeps the disk busy beside the cores."""
        with self._chore_ready:
            while self._unpublished:
                tables = self._unpublished
                for spec in tables:
                    twins = {spec, spec.twin} & tables.keys()
                    if not any(tables[twin].unwritten for twin in twins):
                        return Chore(twins, complete=True)
                spec = max(tables, key=lambda spec: tables[spec].unflushed_bytes)
                if tables[spec].unflushed_bytes >= _FLUSH_BYTES:
                    tables[spec].unflushed_bytes = 0
                    return Chore({spec}, complete=False)
                self._chore_ready.wait()
        return None

    def published(self, specs: set[Spec]) -> None:
        with self._slab_ready:
            for spec in specs:
                self._unpublished.pop(spec, None)
            self._slab_ready.notify_all()

    def stop(self) -> None:
        with self._slab_ready:
            self._unpublished.clear()
            self._slab_ready.notify_all()
            self._chore_ready.notify_all()
