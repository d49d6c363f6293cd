"""Samples from played games. Uniform samples are mostly positions that no game reaches."""

import contextlib
import itertools
import random
import re
import signal
import sys
import time
import uuid
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from mustwin.arena.clock import TimeControl
from mustwin.arena.players import Player, PlayerSpec
from mustwin.arena.referee import referee
from mustwin.core.deadline import handling_signals
from mustwin.core.errors import BadInputError, MustwinError
from mustwin.core.text import quoted
from mustwin.core.threads import checked_jobs
from mustwin.ewn.players.match_rules import EwnRules
from mustwin.ewn.rules.position import Position, is_whole, stone_counts
from mustwin.ewn.search.estimates import check_plies
from mustwin.ewn.search.solver import DEFAULT_MEMORY, check_memory
from mustwin.ewn.tables.probe.api import Tables
from mustwin.ewn.tables.sample import Sample
from mustwin.ewn.tables.spec import spec_of_material
from mustwin.ewn.training.labels import Labeller
from mustwin.ewn.training.opponents import player_from, release

MOST_POSITIONS = 20_000_000
USUAL_DEPTH = 2
_FORMAT_VERSION = 2
_PLAY_COLUMNS = {"game": "i8", "ply": "i1", "player": "i1", "die": "i1", "action": "i1", "won": "?"}
_MOST_GAMES_IN_VAIN = 10_000
_SECONDS_A_BATCH, _MOST_GAMES_A_BATCH = 0.3, 500
_SECONDS_WORTH_WORKERS = 5


def sample_games(
    n: int,
    player: str | Player = "best:depth=2",
    opponent: str | Player | None = None,
    *,
    tables: Tables | None = None,
    seed: int | None = None,
    stones: int | tuple[int, int] | str = (2, 12),
    material: str | None = None,
    per_game: int | None = None,
    solve_stones: int = 6,
    depth: int = USUAL_DEPTH,
    memory: float = DEFAULT_MEMORY,
    jobs: int | None = 1,
    on_positions: Callable[[int], None] = lambda count: None,
) -> dict[str, Any]:
    """n labelled positions from games with random set-ups, as the arrays of `ewn sample --play`.

    A label comes from `tables`, else from the solver up to `solve_stones`, else from a search of
    `depth` plies; `source` says which. `stones` is a number, or the least and the most. `jobs` are
    processes, and None is all cores. `on_positions` is told how many more are done.
    """
    _check_whole("n", n, 1, MOST_POSITIONS)
    _check_whole("solve_stones", solve_stones, 0, 12)
    for name, number, least in (("seed", seed, 0), ("per_game", per_game, 1)):
        if number is not None:
            _check_whole(name, number, least)
    check_plies(depth, least=1)
    check_memory(memory)
    entrants = player, player if opponent is None else opponent
    # A client program connects to one fixed port, so only one copy of it can play.
    is_single = any(isinstance(e, str) and PlayerSpec.parse(e).name == "nanjing" for e in entrants)
    job = _Job(
        entrants,
        random.getrandbits(63) if seed is None else int(seed),
        _materials(stones, material),
        per_game,
        Labeller(tables, solve_stones, depth, memory),
        uuid.uuid4(),
    )
    with contextlib.closing(_batches(job, n, 1 if is_single else checked_jobs(jobs))) as batches:
        return _first_rows(batches, int(n), on_positions) | {"format_version": _FORMAT_VERSION}


def _check_whole(name: str, number: int, least: int, most: int | None = None) -> None:
    if not (is_whole(number) and least <= number <= (most or number)):
        limits = f"from {least}" + (f" to {most:,}" if most else "")
        raise BadInputError(f"{name} is a whole number {limits}, not {number!r}.")


def _materials(stones: object, material: str | None) -> set[tuple[int, int]]:
    text = "-".join(map(str, stones)) if isinstance(stones, tuple | list) else str(stones)
    match = re.fullmatch(r"\s*(\d{1,2})\s*(?:[-\u2013~]\s*(\d{1,2})\s*)?", text)
    least, most = (int(match[1]), int(match[2] or match[1])) if match else (0, 0)
    if not 2 <= least <= most <= 12:
        raise BadInputError(f"stones is from 2 to 12, or a range such as 6-8, not {quoted(text)}.")
    every = itertools.product(range(1, 7), repeat=2)
    named = every if material is None else [spec_of_material(material, 5)[1:3]]
    materials = {(mover, waiter) for mover, waiter in named if least <= mover + waiter <= most}
    if not materials:
        raise BadInputError(f"{material} does not have {text} stones.")
    return materials


class _Batch(NamedTuple):
    games: range
    rows: Sample | None  # None if no position was wanted.

    @property
    def positions(self) -> int:
        return len(self.rows["values"]) if self.rows else 0


class _Job(NamedTuple):
    """A game follows from its number and the seed, whichever batch and process it falls to."""

    entrants: tuple[str | Player, str | Player]
    seed: int
    materials: set[tuple[int, int]]
    per_game: int | None
    labeller: Labeller
    identity: uuid.UUID

    def batch(self, players: Sequence[Player], numbers: range) -> _Batch:
        games = [self._plies(players, number) for number in numbers]
        facts = [ply[1:] for game in games for ply in game]
        if not facts:
            return _Batch(numbers, None)
        rows = self.labeller.label([[ply[0] for ply in game] for game in games])
        for (name, dtype), column in zip(_PLAY_COLUMNS.items(), np.array(facts).T, strict=True):
            rows[name] = column.astype(dtype)
        return _Batch(numbers, rows)

    def _plies(self, players: Sequence[Player], number: int) -> list[tuple[Any, ...]]:
        """For each wanted position of a game, itself and its `_PLAY_COLUMNS`."""
        first_seat, is_swapped = divmod(number % 4, 2)
        seed, seated = f"{self.seed} {number}", players[:: -1 if is_swapped else 1]
        positions: list[Position] = []
        rules, see = EwnRules(measures_luck=False), lambda _, after: positions.append(after)
        game = referee(rules, seated, first_seat, seed, TimeControl(), see)
        if game.outcome.is_forfeit:
            loser = self.entrants[(game.outcome.winner == 0) ^ is_swapped]
            name = loser if isinstance(loser, str) else type(loser).__name__
            raise MustwinError(
                f"{quoted(name, 200)} forfeits game {number} in '{game.end}' "
                f"({game.outcome.reason}). It {game.outcome.detail}."
            )
        plies = [
            (
                p,
                number,
                ply,
                t.seat ^ is_swapped,
                t.roll,
                t.move.action,
                t.seat == game.outcome.winner,
            )
            for ply, (p, t) in enumerate(zip(positions, game.turns, strict=False))
            if stone_counts(p) in self.materials
        ]
        kept = min(self.per_game or len(plies), len(plies))
        return [
            plies[i] for i in sorted(random.Random(f"{seed} kept").sample(range(len(plies)), kept))
        ]


def _first_rows(
    batches: Iterator[_Batch], count: int, on_positions: Callable[[int], None]
) -> Sample:
    sample: Sample = {}
    done = last_useful_game = 0
    while done < count:
        batch = next(batches)
        if batch.rows:
            taken, last_useful_game = min(batch.positions, count - done), batch.games.stop
            sample = sample or {
                name: np.empty((count, *part.shape[1:]), part.dtype)
                for name, part in batch.rows.items()
            }
            for name, part in batch.rows.items():
                sample[name][done : done + taken] = part[:taken]
            done += taken
            on_positions(taken)
        elif batch.games.stop - last_useful_game >= _MOST_GAMES_IN_VAIN:
            raise BadInputError(
                f"{_MOST_GAMES_IN_VAIN:,} games in a row had no position with those stones. "
                "Allow others, or choose other players."
            )
    return sample


def _batches(job: _Job, count: int, jobs: int) -> Generator[_Batch, None, None]:
    """Without end. Workers take a while to start, so they join only a run that looks long."""
    played = found = 0
    size, seconds = 1, 0.0
    with contextlib.ExitStack() as stack:
        players = []
        for entrant in job.entrants:
            players.append(player_from(entrant, job.labeller.tables))
            stack.callback(release, players[-1], entrant)
        while True:
            start = time.monotonic()
            batch = job.batch(players, range(played, played + size))
            took = max(time.monotonic() - start, 1e-6)
            seconds += took if played else 0  # The first game loads code.
            yield batch
            played, found = batch.games.stop, found + batch.positions
            games_to_go = (count - found) * played / max(found, 1)
            wanted = min(size * _SECONDS_A_BATCH / took, 2 * size, games_to_go + 1)
            size = max(min(int(wanted), _MOST_GAMES_A_BATCH), 1)
            is_long = seconds * games_to_go / played > _SECONDS_WORTH_WORKERS
            if jobs > 1 and is_long and seconds > 2 * _SECONDS_A_BATCH:
                break
    yield from _on_workers(job, played, size, jobs)


def _on_workers(job: _Job, first: int, size: int, jobs: int) -> Iterator[_Batch]:
    import joblib  # Its processes need no `if __name__ == "__main__"` in a user's script.

    calls = (joblib.delayed(_work)(job, range(n, n + size)) for n in itertools.count(first, size))
    with handling_signals(signal.SIG_IGN, signal.SIGINT):  # Workers inherit that as they start.
        results = joblib.Parallel(jobs, return_as="generator", batch_size=1)(calls)
    try:
        for batch in results:  # noqa: UP028 - `yield from` would close it, outside the filter below.
            yield batch
    finally:
        with warnings.catch_warnings(action="ignore"):  # Of the batches that are cancelled.
            results.close()


_players_of_jobs: dict[uuid.UUID, list[Player]] = {}


def _work(job: _Job, numbers: range) -> _Batch:
    """In a worker, which is ended with whatever its players have started."""
    with contextlib.redirect_stdout(sys.stderr):
        if job.identity not in _players_of_jobs:
            tables = job.labeller.tables
            _players_of_jobs[job.identity] = [player_from(e, tables) for e in job.entrants]
        return job.batch(_players_of_jobs[job.identity], numbers)
