"""Files of positions: one a line, or a table with them in its first column."""

import csv
import io
import re
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from mustwin.core.errors import BadInputError
from mustwin.core.text import read_text

MOST_BYTES = 100_000_000
_MOST_HEADING_ROWS = 10

# No position holds one of these outside brackets, so the file's own delimiter need not be known.
_DELIMITERS = str.maketrans("\t;\uff0c", ",,,")
_SIDE = re.compile(r"r|b|red|blue", re.IGNORECASE)
_LIKE_A_POSITION = re.compile(r"[.\u20261-6a-f ]{2}/|/[.\u20261-6a-f ]{2}|\[\s*\[|\.\.\.", re.I)
_COLUMN_NAME = re.compile(r"(positions?|pos|boards?|fen|局面|棋局)\b", re.IGNORECASE)


class Row(NamedTuple):
    line: int
    text: str


class PositionFile(NamedTuple):
    guessed_heading: Row | None
    positions: list[Row]  # Not yet parsed: a bad one must not stop the others.


def read_position_file(file: BinaryIO, name: str) -> PositionFile:
    rows = list(_rows(read_text(file, name, MOST_BYTES), name))
    headings = _count_headings(rows[:_MOST_HEADING_ROWS])
    is_guess = bool(rows) and not headings and not _LIKE_A_POSITION.search(rows[0].text)
    positions = rows[headings + is_guess :]
    if not any("/" in row.text or "[" in row.text for row in positions):
        raise BadInputError(f"{name} holds no positions in its first column.")
    return PositionFile(rows[0] if is_guess else None, positions)


def _rows(text: str, name: str) -> Iterator[Row]:
    lines = io.StringIO(text.translate(_DELIMITERS), newline="")
    # Files that were joined keep their byte order marks.
    uncommented = (
        "\n" if line.lstrip().startswith("#") else line.lstrip("\ufeff") for line in lines
    )
    reader = csv.reader(uncommented, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if reader.line_num > line and any(map(_has_position_below, cells)):
                raise csv.Error("a quotation mark is not closed")
            filled = [cell.strip() for cell in cells if cell.strip()]
            if filled:
                yield Row(line, _leading_position(filled))
            line = reader.line_num + 1
    except csv.Error as error:
        raise BadInputError(f"{name}, line {line}: {error}.") from error


def _has_position_below(cell: str) -> bool:
    return any(line.count("/") >= 2 or "[[" in line for line in cell.splitlines()[1:])


def _leading_position(cells: list[str]) -> str:
    """Puts together what the delimiters took apart: a Nanjing message, or rows and their side."""
    first = cells[0]
    if first.startswith("["):
        last = next((number for number, cell in enumerate(cells) if "|" in cell), len(cells))
        return ", ".join(cells[: last + 1])
    rows = "".join(first.split()).split("/")
    if len(rows[-1]) == len(rows) and cells[1:] and _SIDE.fullmatch(cells[1]):
        return f"{first} {cells[1]}"
    return first


def _count_headings(rows: list[Row]) -> int:
    """The rows down to one that names the column, if it comes before any position."""
    for count, row in enumerate(rows, 1):
        if _COLUMN_NAME.fullmatch(row.text):
            return count
        if row.text.count("/") >= 2 and _LIKE_A_POSITION.match(row.text):
            break
    return 0
