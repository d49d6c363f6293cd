"""A match's games on several processes."""

import contextlib
import logging
import multiprocessing
import os
import signal
import sys
import threading
import time
import uuid
from collections.abc import Callable, Sequence
from multiprocessing.connection import wait
from typing import Any, NamedTuple

import psutil

from mustwin.arena.pairing import Conditions, Entrant, Played
from mustwin.arena.players import Player
from mustwin.arena.referee import dismiss
from mustwin.core.deadline import POLL_SECONDS, Deadline, handling_signals
from mustwin.core.errors import MustwinError
from mustwin.core.interrupts import ctrl_c_held
from mustwin.core.threads import all_cores

_log = logging.getLogger("mustwin")
# Long enough to hide the cost of a message, and short enough for progress and for an even finish.
_SECONDS_A_BATCH = 0.1
_MOST_PAIRS_A_BATCH = 500
_SECONDS_TO_FINISH, _SECONDS_TO_EXIT = 0.25, 2
# For the libraries that users' players may load.
_THREAD_LIMITS = (
    *(f"{name}_NUM_THREADS" for name in ("OMP", "MKL", "BLIS", "NUMBA", "NUMEXPR")),
    "VECLIB_MAXIMUM_THREADS",
)


class _Batch(NamedTuple):
    games: list[Played]
    warnings: list[str]
    seconds: float


class Workers:
    """They start when first needed and last for the whole run, so each makes a player only once."""

    def __init__(self, most: int, one_by_one: bool) -> None:
        """`one_by_one` sends each game as it ends, which is slower but loses none in a kill."""
        self.most, self._one_by_one = most, one_by_one
        self._processes: dict[Any, Any] = {}  # By our end of the pipe to each.
        self._busy: set[Any] = set()

    def play(
        self,
        conditions: Conditions,
        pair: Sequence[Entrant],
        games: int,
        report: Callable[[Played], bool],
    ) -> None:
        """Until all games are reported, or `report` returns False."""
        self._start(min(self.most, (games + 1) // 2))
        waiting = range(games)

        def assign(pipe: Any, pairs: float) -> None:
            nonlocal waiting
            count = 1 if self._one_by_one else 2 * min(max(round(pairs), 1), _MOST_PAIRS_A_BATCH)
            if waiting:
                with contextlib.suppress(ConnectionError):  # Its death shows in `_receive`.
                    pipe.send((conditions, pair, waiting[:count]))
                waiting = waiting[count:]
                self._busy.add(pipe)

        def collect(must_stop: Deadline) -> None:
            while self._busy and not must_stop():
                for pipe in wait(self._busy, POLL_SECONDS):
                    with ctrl_c_held():
                        batch = self._receive(pipe)
                        a_pair = 2 * max(batch.seconds, 1e-6) / len(batch.games)
                        assign(pipe, _SECONDS_A_BATCH / a_pair)
                        if not all(map(report, batch.games)):
                            return

        try:
            for pipe in self._processes:
                assign(pipe, 1)
            collect(Deadline(None))
        except KeyboardInterrupt:  # Games that have ended, or are about to, still count.
            waiting = range(0)
            with contextlib.suppress(MustwinError):
                collect(Deadline(_SECONDS_TO_FINISH))
            raise

    def _start(self, count: int) -> None:
        context = multiprocessing.get_context("spawn")  # The same on every system.
        while len(self._processes) < count:
            ours, theirs = context.Pipe()
            # A worker inherits this, so that Ctrl-C cannot break into its start.
            with theirs, handling_signals(signal.SIG_IGN, signal.SIGINT):
                process = context.Process(target=_serve, args=(theirs, all_cores() // self.most))
                process.start()
                self._processes[ours] = process

    def _receive(self, pipe: Any) -> _Batch:
        self._busy.remove(pipe)
        try:
            batch: _Batch | MustwinError = pipe.recv()
        except (EOFError, OSError) as error:
            cause = "a player has killed it, or memory ran out"
            raise MustwinError(f"A worker process died: {cause}.") from error
        if isinstance(batch, MustwinError):
            raise batch
        for warning in batch.warnings:
            _log.warning("%s", warning)
        return batch

    def close(self) -> None:
        """Idle workers may close their players. Then all end, with whatever they have started."""
        family = []
        for pipe, process in self._processes.items():
            # A busy one may still be making its players, and must start nothing after the listing.
            with contextlib.suppress(psutil.Error, OSError):
                if pipe in self._busy:
                    psutil.Process(process.pid).suspend()
            with contextlib.suppress(psutil.Error):
                family += psutil.Process(process.pid).children(recursive=True)
            pipe.close()
        for pipe, process in self._processes.items():
            process.join(0 if pipe in self._busy else _SECONDS_TO_EXIT)
            process.kill()
        for member in family:
            with contextlib.suppress(psutil.Error):
                member.kill()


def _serve(pipe: Any, cores: int) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):  # The runner decides what these do.
        signal.signal(number, lambda *_: None)
    threading.Thread(target=_exit_with_runner, daemon=True).start()
    for name in _THREAD_LIMITS:
        os.environ.setdefault(name, str(max(cores, 1)))
    sys.stdout, warnings = sys.stderr, list[str]()
    _log.addFilter(lambda record: bool(warnings.append(record.getMessage())))  # type: ignore[func-returns-value]
    players: dict[uuid.UUID, Player] = {}
    with contextlib.suppress(EOFError, ConnectionError):
        while True:
            conditions, pair, numbers = pipe.recv()
            try:
                players |= {e.identity: e.make() for e in pair if e.identity not in players}
            except MustwinError as error:
                pipe.send(error)
                break
            seated, start = [players[entrant.identity] for entrant in pair], time.perf_counter()
            games = [conditions.paired_game(seated, number) for number in numbers]
            pipe.send(_Batch(games, warnings, time.perf_counter() - start))
            warnings.clear()
    for player in players.values():
        dismiss(player, "close")


def _exit_with_runner() -> None:
    """Otherwise a run that is killed outright would leave its workers playing."""
    if runner := multiprocessing.parent_process():
        runner.join()
        os._exit(1)
