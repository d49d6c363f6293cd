"""The backward pass on Dask, with the folder on a filesystem that all workers share.

Workers get paths and slab numbers. A slab is whole pages, so no two of them write to one page, and
one that is solved twice gets the same bytes. Each task flushes what it wrote before it returns, and
a level starts only when the one above is done.
"""

import contextlib
import itertools
import os
import threading
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import joblib

from mustwin._core.errors import BadInputError, ConnectionFailedError, MustwinError
from mustwin._core.files import storage_errors
from mustwin._core.progress import say
from mustwin.ewn.tables._cluster_worker import code_version, release, solve_slabs
from mustwin.ewn.tables._draft import Draft
from mustwin.ewn.tables._plan import read_only_once
from mustwin.ewn.tables._spec import Spec

_CONNECT_SECONDS, _WATCH_SECONDS = 10, 1
_TASKS_A_WAVE = 4  # For each thread.
_MOST_SLABS_A_TASK = 256  # About a second of work, which is what a lost worker costs.


class Cluster:
    def __init__(self, client: Any, folder: Path) -> None:
        self._client, self._folder = client, folder
        self._build = uuid.uuid4().hex  # Tells a worker that what it has kept is of another build.
        self._passing: set[Spec] = set()

    def check_workers(self) -> None:
        try:
            self._client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
        except TimeoutError:
            raise ConnectionFailedError(
                "The scheduler has no workers. Start some with: dask worker ADDRESS"
            ) from None
        token, version = self._folder / f".build-{self._build}", code_version()

        def complaint(path: str) -> str:
            # A closure travels by value, so it also runs where mustwin is missing or older.
            try:
                from mustwin.ewn.tables._cluster_worker import code_version
            except ImportError:
                return "does not have this version of mustwin"
            if code_version() != version:
                return f"runs mustwin {code_version()}, and not {version}"
            is_shared = os.access(path, os.R_OK | os.W_OK)
            return "" if is_shared else f"cannot see or write {os.path.dirname(path)}"  # noqa: PTH120

        with storage_errors("write to", self._folder):
            token.touch()
        try:
            complaints = self._client.run(complaint, str(token), on_error="return")
        finally:
            token.unlink()
        lines = [f"The worker {name} {text}." for name, text in complaints.items() if text]
        if lines:
            raise MustwinError("\n".join(lines))

    def run(self, drafts: list[Draft], on_entries: Callable[[int], None]) -> None:
        """Tables with as many stones need none of each other but twins, so they go side by side."""
        self._passing = read_only_once([draft.layout.spec for draft in drafts])
        try:
            with (
                _dask_backend(),
                self._watching_workers(),
                joblib.Parallel(-1, batch_size=1, pre_dispatch="all") as parallel,
            ):
                for _, group in itertools.groupby(drafts, lambda draft: draft.layout.spec.stones):
                    self._run_together(parallel, list(group), on_entries)
        except MustwinError:
            raise
        except Exception as error:
            raise ConnectionFailedError(
                f"The cluster failed ({type(error).__name__}: {error}). "
                "The same command goes on from here."
            ) from error

    @contextlib.contextmanager
    def _watching_workers(self) -> Iterator[None]:
        """The build waits for new workers if all are lost, and says so."""
        is_over = threading.Event()

        def watch() -> None:
            had_workers = True
            with contextlib.suppress(Exception):  # A lost scheduler is reported by the build.
                while not is_over.wait(_WATCH_SECONDS):
                    has_workers = bool(self._client.nthreads())
                    if had_workers and not has_workers:
                        say("No worker is left. Waiting for one: start some with dask worker.")
                    had_workers = has_workers

        threading.Thread(target=watch, daemon=True).start()
        try:
            yield
        finally:
            is_over.set()

    def _run_together(
        self, parallel: Any, drafts: list[Draft], on_entries: Callable[[int], None]
    ) -> None:
        for level in sorted({n for draft in drafts for n in draft.layout.levels}, reverse=True):
            for wave in self._waves(drafts, level):
                calls = [self._task(draft.layout.spec, numbers) for draft, numbers in wave]
                for (draft, numbers), checksums in zip(wave, parallel(calls), strict=True):
                    draft.note(checksums)
                    on_entries(draft.layout.entries_in(numbers))
        self._client.run(release, on_error="ignore")
        for draft in drafts:
            draft.publish()

    def _task(self, spec: Spec, numbers: list[int]) -> Any:
        drops_levels = spec.twin in self._passing
        return joblib.delayed(solve_slabs)(
            self._build, str(self._folder), spec, numbers, drops_levels
        )

    def _waves(self, drafts: list[Draft], level: int) -> Iterator[list[tuple[Draft, list[int]]]]:
        """A level's tasks, in waves of a few seconds, after each of which progress is saved."""
        waiting = {
            draft: [n for n in draft.layout.slabs_at(level) if n not in draft.checksums]
            for draft in drafts
        }
        threads = max(sum(self._client.nthreads().values()), 1)
        rounds = -(-max(map(len, waiting.values())) // (threads * _MOST_SLABS_A_TASK))
        # Equal parts finish together, and those of different tables write to different files.
        parts = rounds * threads
        tasks = [
            (draft, part)
            for n in range(parts)
            for draft, numbers in waiting.items()
            if (part := numbers[n * len(numbers) // parts : (n + 1) * len(numbers) // parts])
        ]
        for start in range(0, len(tasks), _TASKS_A_WAVE * threads):
            yield tasks[start : start + _TASKS_A_WAVE * threads]


@contextlib.contextmanager
def _dask_backend() -> Iterator[None]:
    with joblib.parallel_config("dask"):
        backend, _ = joblib.parallel.get_active_backend()
        # Told of a single thread, joblib would do the work in this process.
        backend.effective_n_jobs = lambda n_jobs: 2
        yield


@contextlib.contextmanager
def connected(address: str, folder: Path) -> Iterator[Cluster]:
    try:
        from distributed import Client
    except ImportError as error:
        raise MustwinError("--scheduler needs Dask. Run: pip install distributed") from error
    try:
        client = Client(address, timeout=_CONNECT_SECONDS)
    except OSError as error:
        raise ConnectionFailedError(f"No Dask scheduler answers at {address}.") from error
    except ValueError as error:
        raise BadInputError(f"{address!r} is not an address like tcp://HOST:8786.") from error
    with client:
        cluster = Cluster(client, folder)
        cluster.check_workers()
        yield cluster
