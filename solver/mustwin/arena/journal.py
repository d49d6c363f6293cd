"""A tournament's settings and results so far, a line of JSON each, so that it can be resumed.

A game's line comes before its record, and holds it. So a kill between the two loses neither.
"""

import base64
import contextlib
import hashlib
import itertools
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

from mustwin.arena.pairing import MatchKey, Played
from mustwin.arena.referee import Forfeit, Game, Outcome, Turn
from mustwin.core.errors import BadInputError, NewerFormatError, StorageError
from mustwin.core.files import create_new, remove, storage_errors
from mustwin.core.locks import only_holder

_FORMAT, _VERSION = "mustwin tournament", 1
_NAME = re.compile(r"tournament(?:-([0-9]+))?\.jsonl")


class Journal:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.settings: dict[str, Any] | None = None  # None until a tournament has begun in it.
        self.games: dict[MatchKey, list[Played]] = defaultdict(list)  # Those of earlier runs.
        self.notes: list[dict[str, Any]] = []
        self._last_record: tuple[str, bytes] | None = None
        self._standings: list[list[str]] = []
        self._file: BinaryIO | None = None

    @contextlib.contextmanager
    def opened(self) -> Iterator[None]:
        lock = self.path.with_suffix(".lock")
        with only_holder(lock, f"The tournament in {self.path.parent} is still running."):
            with storage_errors("write to", self.path):
                file = self._file = self.path.open("a+b", buffering=0)
            try:
                self._read(file)
                yield
            finally:
                file.close()
                if self.settings is None and not self.path.stat().st_size:
                    remove(self.path)
                with contextlib.suppress(OSError):  # On Windows it goes as it is released.
                    lock.unlink()

    @property
    def names(self) -> set[str]:
        """Of those who played in earlier runs."""
        return {name for key in self.games for name in key.names}

    def set_settings(self, settings: dict[str, Any]) -> None:
        """They are the first line, and later ones replace them."""
        self.settings = settings
        self._write({"format": _FORMAT, "version": _VERSION, "settings": settings})

    def add_game(self, key: MatchKey, played: Played, record: tuple[str, bytes] | None) -> None:
        """`record` is a file's name and content."""
        game = played.game
        self._write(
            {
                "match": [*key.names, key.label],
                "pair": played.pair,
                "swapped": played.swapped,
                "outcome": [*game.outcome, game.outcome.is_forfeit],
                "luck": game.luck,
                "end": [str(game.end), game.last_roll],
                "turns": [[turn.seat, round(turn.seconds, 7), turn.source] for turn in game.turns],
                "output": played.output,
                "record": record and [record[0], base64.b64encode(record[1]).decode()],
            }
        )

    def add_note(self, note: dict[str, Any]) -> None:
        self._write({"note": note})

    def restore_last_record(self, folder: Path) -> None:
        """Unless it is whole, or has been edited since."""
        if self._last_record:
            path, content = folder / Path(self._last_record[0]).name, self._last_record[1]
            with storage_errors("write", path):
                if not path.exists() or content[:-1].startswith(path.read_bytes()):
                    path.write_bytes(content)

    def add_standings(self, path: Path) -> None:
        self._write({"standings": [path.name, _digest(path)]})

    def remove_standings(self, folder: Path) -> None:
        """Those of an earlier run are out of date. But they stay if they have been edited."""
        for name, digest in self._standings:
            with contextlib.suppress(OSError):
                if _digest(path := folder / Path(name).name) == digest:
                    path.unlink()

    def _write(self, line: dict[str, Any]) -> None:
        """After a failure nothing more is written, so only the last line can be torn."""
        file, self._file = self._file, None
        if file:
            data = f"{json.dumps(line, separators=(',', ':'))}\n".encode()
            with storage_errors("write to", self.path):
                if file.write(data) != len(data):
                    raise StorageError(f"Cannot write to {self.path}: the disk is full.")
            self._file = file

    def _read(self, file: BinaryIO) -> None:
        size = 0
        with self.path.open("rb") as lines:
            for number, line in enumerate(lines, 1):
                if not line.endswith(b"\n"):
                    break
                try:
                    self._take(json.loads(line))
                except (ValueError, LookupError, TypeError):
                    raise BadInputError(
                        f"{self.path}, line {number}, is damaged. Delete that line and those after "
                        "it, and their games will be played again."
                    ) from None
                size += len(line)
        file.truncate(size)

    def _take(self, line: dict[str, Any]) -> None:
        if self.settings is None or "settings" in line:
            if line["format"] != _FORMAT:
                raise ValueError
            if line["version"] > _VERSION:
                raise NewerFormatError(f"{self.path} is from a later release. Upgrade mustwin.")
            self.settings = line["settings"]
        elif "standings" in line:
            self._standings.append(line["standings"])
        elif "note" in line:
            self.notes.append(line["note"])
        else:
            first, second, label = line["match"]
            self.games[MatchKey((first, second), label)].append(_played(line))
            record = line["record"]
            self._last_record = record and (record[0], base64.b64decode(record[1]))


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _played(line: dict[str, Any]) -> Played:
    """With what statistics and reports need. The moves are in the record."""
    winner, reason, detail, is_forfeit = line["outcome"]
    outcome = Outcome(winner, Forfeit(reason) if is_forfeit else reason, detail)
    turns = [Turn(seat, None, None, seconds, source) for seat, seconds, source in line["turns"]]
    end, last_roll = line["end"]
    game = Game(0, None, turns, end, last_roll, outcome, line["luck"])
    return Played(line["pair"], line["swapped"], game, line["output"])


def new_journal(folder: Path) -> Journal:
    """Tournaments may share a folder."""
    numbers = itertools.count(max(_journals_in(folder), default=0) + 1)
    paths = (folder / f"tournament{f'-{n}' if n > 1 else ''}.jsonl" for n in numbers)
    return Journal(next(path for path in paths if create_new(path, b"")))


def last_journal(folder: Path) -> Journal:
    """Or the first, if the folder has none."""
    paths = _journals_in(folder)
    return Journal(paths[max(paths)] if paths else folder / "tournament.jsonl")


def _journals_in(folder: Path) -> dict[int, Path]:
    matches = ((_NAME.fullmatch(path.name), path) for path in folder.glob("tournament*.jsonl"))
    return {int(match[1] or 1): path for match, path in matches if match}
