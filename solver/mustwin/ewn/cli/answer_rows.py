"""`--file`: each row is answered as it comes."""

import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from mustwin.core.cli import exit_status, print_json
from mustwin.core.decoding import check_encoding
from mustwin.core.errors import BadInputError, MustwinError
from mustwin.core.streaming import map_stream
from mustwin.ewn.answer import Answer, Forecast
from mustwin.ewn.records.position_file import Row, read_positions


def rows_of(name: str, encoding: str | None, die_column: str | None) -> Iterator[Row]:
    check_encoding(encoding)
    if name == "-":
        yield from read_positions(sys.stdin.buffer, "Standard input", _notify, encoding, die_column)
        return
    try:
        with Path(name).open("rb", buffering=0) as file:
            yield from read_positions(file, name, _notify, encoding, die_column)
    except OSError as error:
        raise BadInputError(f"Cannot read {name}: {error.strerror}.") from error


def print_rows(
    rows: Iterator[Row],
    answer_to: Callable[[str, int | None], Answer | Forecast],
    show: Callable[[Answer | Forecast], None],
    as_json: bool,
    jobs: int,
    is_standard_input: bool,
) -> int:
    """Returns the exit status."""

    def attempt(row: Row) -> tuple[int, Answer | Forecast | MustwinError]:
        try:
            return row.line, BadInputError(row.fault) if row.fault else answer_to(row.text, row.die)
        except MustwinError as error:
            return row.line, error

    def results() -> Iterator[tuple[int, Answer | Forecast | MustwinError]]:
        # On Windows a DLL may not load while another thread waits for standard input.
        for line, result in map(attempt, rows if is_standard_input and os.name == "nt" else ()):
            yield line, result
            if not isinstance(result, MustwinError):
                break
        yield from map_stream(attempt, rows, jobs)

    status = 0
    for line, result in results():
        if not isinstance(result, MustwinError):
            show(result)
        else:
            status = max(status, exit_status(result))
            if as_json:
                print_json({"line": line, "error": str(result)})
            else:
                _notify(f"Line {line}: {result}")
        sys.stdout.flush()
    return status


def _notify(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
