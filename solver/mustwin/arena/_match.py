"""Paired games between two players, on several processes."""

import contextlib
import functools
import logging
import sys
import time
import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import joblib

from mustwin.arena._players import Player
from mustwin.arena._referee import Game, Rules, TimeControl, referee

_log = logging.getLogger("mustwin")
# Long enough to hide joblib's cost, and short enough for progress and for an even finish.
_SECONDS_A_BATCH = 0.2
_MOST_GAMES_A_BATCH = 500


class Entrant(NamedTuple):
    name: str
    make: Callable[[], Player]  # Picklable: each process makes its own, before any clock runs.


@dataclass(frozen=True)
class Match:
    """Game 2k + 1 repeats game 2k with the seats exchanged. The first seat alternates by pair."""

    rules: Rules
    entrants: tuple[Entrant, Entrant]
    seed: int
    control: TimeControl
    identity: uuid.UUID = field(default_factory=uuid.uuid4)

    def __hash__(self) -> int:
        return hash(self.identity)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Match) and other.identity == self.identity


class _Batch(NamedTuple):
    games: list[tuple[int, Game]]
    warnings: list[str]
    seconds: float


def play(match: Match, games: int, jobs: int) -> Iterator[tuple[int, Game]]:
    """Yields numbered games as they finish. A player's warning is passed on only once."""
    warned: set[str] = set()
    size = 2

    def batches() -> Iterator[range]:
        start = 0
        while start < games:
            numbers = range(start, min(start + size, games))
            yield numbers
            start = numbers.stop

    def results() -> Iterator[_Batch]:
        # Here first, so that a bad player is refused at once, and code is compiled only once.
        yield _play_batch(match, range(0))
        workers = min(jobs, (games + 1) // 2)
        parallel = joblib.Parallel(workers, return_as="generator_unordered", batch_size=1)
        yield from parallel(joblib.delayed(_play_batch)(match, numbers) for numbers in batches())

    for batch in results():
        if batch.games:
            pairs = round(_SECONDS_A_BATCH / max(batch.seconds, 1e-6) * len(batch.games) / 2)
            size = min(2 * max(pairs, 1), _MOST_GAMES_A_BATCH)
        for warning in batch.warnings:
            if warning not in warned:
                warned.add(warning)
                _log.warning("%s", warning)
        yield from batch.games


def _play_batch(match: Match, numbers: range) -> _Batch:
    games = []
    # What a user's player prints must not mix with the results.
    with _collected_warnings() as warnings, contextlib.redirect_stdout(sys.stderr):
        players, start = _players_of(match), time.perf_counter()
        for number in numbers:
            pair, swapped = divmod(number, 2)
            seated, seed = players[:: -1 if swapped else 1], f"{match.seed} {pair}"
            games.append((number, referee(match.rules, seated, pair % 2, seed, match.control)))
    return _Batch(games, warnings, time.perf_counter() - start)


@functools.lru_cache(maxsize=1)
def _players_of(match: Match) -> list[Player]:
    return [entrant.make() for entrant in match.entrants]


@contextlib.contextmanager
def _collected_warnings() -> Iterator[list[str]]:
    warnings: list[str] = []

    def collect(record: logging.LogRecord) -> bool:
        warnings.append(record.getMessage())
        return False

    _log.addFilter(collect)
    try:
        yield warnings
    finally:
        _log.removeFilter(collect)
