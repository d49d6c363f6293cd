"""Brings a folder up to a wanted set of tables: keeps what is sound, and builds the rest."""

import contextlib
import functools
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from mustwin._core.errors import MisplacedFileError, NewerFormatError, StorageError
from mustwin._core.files import set_aside, storage_errors
from mustwin._core.locks import folder_lock
from mustwin._core.progress import progress, say
from mustwin._core.text import size_text
from mustwin.ewn.tables._draft import Draft
from mustwin.ewn.tables._folder import specs_in
from mustwin.ewn.tables._layout import layout_of
from mustwin.ewn.tables._plan import Plan
from mustwin.ewn.tables._resume import open_drafts
from mustwin.ewn.tables._spec import Spec
from mustwin.ewn.tables._survey import Survey, check_all, open_all

if TYPE_CHECKING:
    from mustwin.ewn.tables._cluster import Cluster


class Outcome(NamedTuple):
    built: list[Spec]
    kept: list[Spec]
    entries: int  # Without those taken over from an interrupted build.
    seconds: float  # From the first slab to the last file's publication.


def plan_build(folder: Path, specs: list[Spec], jobs: int) -> Plan:
    """Changes nothing, and trusts a table whose header is sound."""
    return _plan(folder, specs, open_all(folder, _present(folder, specs)), jobs)


def build(folder: Path, specs: list[Spec], jobs: int, scheduler: str | None = None) -> Outcome:
    """`specs` is in order, and includes all that its tables depend on."""
    with folder_lock(folder, say), contextlib.ExitStack() as stack:
        # Before reading what may be terabytes, and again once it is known what is damaged.
        present = _present(folder, specs)
        _require_space(Plan(folder, [spec for spec in specs if spec not in present], jobs))
        cluster = None
        if scheduler is not None:
            from mustwin.ewn.tables._cluster import connected

            cluster = stack.enter_context(connected(scheduler, folder))
        survey = check_all(folder, present, jobs)
        _clear_faulty(folder, survey)
        for table in survey.sound:
            Draft(folder, table.layout).discard()
        plan = _plan(folder, specs, survey, jobs)
        _require_space(plan)
        entries, seconds = _solve(plan, survey, cluster) if plan.missing else (0, 0.0)
    return Outcome(plan.missing, [table.spec for table in survey.sound], entries, seconds)


def _present(folder: Path, specs: list[Spec]) -> list[Spec]:
    return [spec for spec in specs_in(folder) if spec in specs]


def _plan(folder: Path, specs: list[Spec], survey: Survey, jobs: int) -> Plan:
    sound = {table.spec for table in survey.sound}
    return Plan(folder, [spec for spec in specs if spec not in sound], jobs)


def _require_space(plan: Plan) -> None:
    if plan.disk_bytes > plan.free_disk_bytes:
        raise StorageError(
            f"Not enough disk space in {plan.folder}: the tables need {size_text(plan.disk_bytes)}"
            f", and {size_text(plan.free_disk_bytes)} is free. Free some, choose another folder "
            "with --tables, or ask for fewer stones."
        )


def _clear_faulty(folder: Path, survey: Survey) -> None:
    for fault in survey.faults.values():
        if isinstance(fault, NewerFormatError | StorageError):  # The table may well be sound.
            raise fault
    for spec, fault in survey.faults.items():
        path = folder / spec.file_name
        with storage_errors("replace", path):
            if isinstance(fault, MisplacedFileError):
                say(f"{path} is not the table that it names. Kept as {set_aside(path).name}.")
            else:
                say(f"{path} is damaged, and will be built again.")
                path.unlink()


def _solve(plan: Plan, survey: Survey, cluster: "Cluster | None") -> tuple[int, float]:
    from mustwin.ewn.tables._retrograde import BackwardPass  # Loads numba.

    drafts = [Draft(plan.folder, layout_of(spec)) for spec in plan.missing]
    try:
        open_drafts(drafts, plan.jobs)
        entries = plan.entries - sum(draft.layout.entries_in(draft.checksums) for draft in drafts)
        run: Callable[[Callable[[int], None]], None]
        if cluster:
            run = functools.partial(cluster.run, drafts)
        else:
            run = BackwardPass(plan.folder, drafts, survey.sound, plan.jobs).run
        start = time.perf_counter()
        with progress("Building", entries, "entries") as advance:
            run(advance)
        return entries, time.perf_counter() - start
    except KeyboardInterrupt:
        say("Interrupted. The same command goes on from here.")
        raise
    finally:
        for draft in drafts:
            draft.close()
            if not draft.listed_slabs():
                draft.discard()
