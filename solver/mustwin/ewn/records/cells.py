"""The rows of a table in a text file, as they come, without its comments and empty rows."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from mustwin.core.errors import BadInputError

DELIMITERS = "\t;,\uff0c"
_MOST_LINES_A_ROW = 10_000
_ALL_AS_COMMAS = str.maketrans(DELIMITERS, "," * len(DELIMITERS))
_COMMENT = re.compile(r"\s*(#|```)")  # Or the fence around text that was pasted from Markdown.


class Cells(NamedTuple):
    line: int
    cells: list[str]
    written: list[str]  # Its lines.


class CellReader:
    """Until `delimiter` is set, each of `DELIMITERS` separates cells."""

    def __init__(self, lines: Iterator[str], name: str) -> None:
        self.delimiter: str | None = None
        self.is_a_row: Callable[[str], bool] = lambda line: False  # Though it begins with #.
        self._lines, self._name = enumerate(lines, 1), name

    def __iter__(self) -> Iterator[Cells]:
        for number, line in self._lines:
            if not line.strip(DELIMITERS) or (_COMMENT.match(line) and not self.is_a_row(line)):
                continue
            written = [f"{line}\n"]
            try:
                cells = split(self._continued(written), self.delimiter)
                if len(written) > 1:  # Or two stray marks would swallow the rows between them.
                    split(written, self.delimiter, strict=True)
            except csv.Error as error:
                cause = "a quotation mark is not closed" if len(written) > 1 else error
                raise BadInputError(f"{self._name}, line {number}: {cause}.") from None
            if any(cells):
                yield Cells(number, cells, written)

    def _continued(self, written: list[str]) -> Iterator[str]:
        """`csv` asks for another line only within a quoted cell."""
        yield written[0]
        for _, line in self._lines:
            written.append(f"{line}\n")
            if len(written) > _MOST_LINES_A_ROW:
                raise csv.Error
            yield written[-1]


def split(lines: Iterable[str], delimiter: str | None, strict: bool = False) -> list[str]:
    if delimiter is None:
        lines = (line.translate(_ALL_AS_COMMAS) for line in lines)
    elif delimiter in ",\uff0c":  # An input method types either.
        lines, delimiter = (line.replace("\uff0c", ",") for line in lines), ","
    reader = csv.reader(lines, delimiter=delimiter or ",", skipinitialspace=True, strict=strict)
    return [cell.strip() for cell in next(reader)]
