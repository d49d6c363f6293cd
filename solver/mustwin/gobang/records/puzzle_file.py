"""Files of puzzles, read as they come: one a line, or a table with a column of them."""

import csv
import re
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from mustwin.core.decoding import read_lines
from mustwin.core.errors import BadInputError

_MOST_LINE_BYTES = 100_000
_MOVES_HEADING = re.compile(r"moves|positions?|puzzles?|着法|局面|棋谱", re.IGNORECASE)
_SIDE_HEADING = re.compile(r"to[ _-]?move|side|先手方?", re.IGNORECASE)
_DELIMITERS = "\t;,"


class Puzzle(NamedTuple):
    """Not yet parsed: a bad one must not stop the others."""

    line: int
    text: str
    to_move: str = ""
    fault: str | None = None


def read_puzzles(file: BinaryIO, name: str, encoding: str | None) -> Iterator[Puzzle]:
    heading: list[str] = []
    delimiter, count = "", 0
    for number, text in enumerate(read_lines(file, name, _MOST_LINE_BYTES, encoding), 1):
        bare = text.strip().strip(_DELIMITERS).strip().strip('"')
        own = max(_DELIMITERS, key=text.count)
        if _column(_cells(text, own), _MOVES_HEADING) is not None:
            heading, delimiter = _cells(text, own), own
        elif bare and not re.match(r"//|#(?![0-9])|sep=.?$", bare):
            count += 1
            is_table = sum(map(bool, heading)) > 1
            yield (
                _row(number, _cells(text, delimiter), heading) if is_table else Puzzle(number, bare)
            )
    if not count:
        raise BadInputError(f"{name} holds no puzzles. Write the moves of one on each line.")


def _row(number: int, cells: list[str], heading: list[str]) -> Puzzle:
    if any(cells[len(heading) :]):
        return Puzzle(
            number, "", fault="It has more cells than the heading. Put its moves in quotes."
        )
    columns = (_column(heading, kind) for kind in (_MOVES_HEADING, _SIDE_HEADING))
    moves, side = ("" if column is None else "".join(cells[column:][:1]) for column in columns)
    return Puzzle(number, moves, side, None if moves else "It has no moves.")


def _cells(text: str, delimiter: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([text], delimiter=delimiter), [])]


def _column(cells: list[str], heading: re.Pattern[str]) -> int | None:
    """The first word of the pattern is the plainest, as a column `puzzle` may hold numbers."""
    found = [number for number, cell in enumerate(cells) if heading.fullmatch(cell)]
    return min(found, key=lambda number: cells[number].lower() != "moves", default=None)
