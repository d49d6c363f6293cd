"""A folder that takes a record for each game as it finishes."""

import csv
import io
import itertools
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from mustwin.core.files import create_new, storage_errors
from mustwin.core.text import printable

_STANDINGS_VERSION = 1


class RecordFile(NamedTuple):
    stem: str  # A number follows it.
    suffix: str
    content: bytes


class Archive:
    """Never overwrites a file, so that runs may share a folder."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.count = folder, 0  # The last number that was given.
        with storage_errors("keep records in", folder):
            folder.mkdir(parents=True, exist_ok=True)

    def next_path(self, file: RecordFile) -> Path:
        """Where `save` will put it, unless another run is quicker."""
        while os.path.lexists(
            path := self.folder / f"{file.stem}-{self.count + 1:04}{file.suffix}"
        ):
            self.count += 1
        return path

    def save(self, file: RecordFile) -> None:
        while not create_new(self.next_path(file), file.content):
            pass
        self.count += 1

    def save_standings(self, standings: Sequence[dict[str, Any]]) -> Path:
        text = io.StringIO()
        writer = csv.DictWriter(text, [*standings[0], "format_version"])
        writer.writeheader()
        for row in standings:
            cells = {"name": _spreadsheet_text(row["name"]), "format_version": _STANDINGS_VERSION}
            writer.writerow(row | cells)
        # The byte order mark tells Excel that the names are UTF-8.
        content = text.getvalue().encode("utf-8-sig")
        names = (f"standings{f'-{n}' if n > 1 else ''}.csv" for n in itertools.count(1))
        return next(self.folder / name for name in names if create_new(self.folder / name, content))


def _spreadsheet_text(name: str) -> str:
    """Keeps a name from being read as a formula, also where semicolons separate the cells."""
    name = printable(name).replace(";", ",")
    return f"'{name}" if name.lstrip().startswith(tuple("=+-@")) else name
