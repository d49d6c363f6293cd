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

from mustwin.arena.pairing import Conditions, Entrant, Played
from mustwin.arena.players import Player
from mustwin.core.clock import POLL_SECONDS
from mustwin.core.errors import MustwinError
from mustwin.core.threads import all_cores

_log = logging.getLogger("mustwin")
# Long enough to hide the cost of a message, and short enough for progress and for an even finish.
_SECONDS_A_BATCH = 0.1
_MOST_PAIRS_A_BATCH = 500
_SECONDS_TO_EXIT = 2


class _Batch(NamedTuple):
    games: list[Played]
    warnings: list[str]
    seconds: float


class Workers:
    """They start when first needed and last for the whole run, so each makes a player only once."""

    def __init__(self, most: int) -> None:
        self.most = most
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

        def assign(pipe: Any, count: int) -> None:
            nonlocal waiting
            if waiting:
                pipe.send((conditions, pair, waiting[:count]))
                waiting = waiting[count:]
                self._busy.add(pipe)

        try:
            for pipe in self._processes:
                assign(pipe, 2)
            while self._busy:
                for pipe in wait(self._busy, POLL_SECONDS):
                    batch = self._receive(pipe)
                    fitting = _SECONDS_A_BATCH / max(batch.seconds, 1e-6) * len(batch.games) / 2
                    assign(pipe, 2 * min(max(round(fitting), 1), _MOST_PAIRS_A_BATCH))
                    if not all(map(report, batch.games)):
                        return
        except (EOFError, ConnectionError) as error:
            raise MustwinError(
                "A worker process died: a player has killed it, or memory ran out."
            ) from error

    def _start(self, count: int) -> None:
        context = multiprocessing.get_context("spawn")  # The same on every system.
        while len(self._processes) < count:
            ours, theirs = context.Pipe()
            with theirs:
                process = context.Process(target=_serve, args=(theirs, all_cores() // self.most))
                process.start()
                self._processes[ours] = process

    def _receive(self, pipe: Any) -> _Batch:
        batch: _Batch | MustwinError = pipe.recv()
        self._busy.remove(pipe)
        if isinstance(batch, MustwinError):
            raise batch
        for warning in batch.warnings:
            _log.warning("%s", warning)
        return batch

    def close(self) -> None:
        for pipe, process in self._processes.items():
            if pipe in self._busy:
                process.kill()
            pipe.close()
        for process in self._processes.values():
            process.join(_SECONDS_TO_EXIT)
            process.kill()


def _serve(pipe: Any, cores: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The runner decides what Ctrl-C does.
    threading.Thread(target=_exit_with_runner, daemon=True).start()
    for name in ("OMP_NUM_THREADS", "MKL_NUM_THREADS"):  # For the libraries of users' players.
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
                return
            seated, start = [players[entrant.identity] for entrant in pair], time.perf_counter()
            games = [conditions.paired_game(seated, number) for number in numbers]
            pipe.send(_Batch(games, warnings, time.perf_counter() - start))
            warnings.clear()


def _exit_with_runner() -> None:
    """Otherwise a run that is killed outright would leave its workers playing."""
    if runner := multiprocessing.parent_process():
        runner.join()
        os._exit(1)
