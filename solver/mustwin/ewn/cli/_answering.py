"""Answers one position from the command line, or each row of a file."""

import sys
from collections.abc import Callable
from pathlib import Path

from typer import Exit

from mustwin._core.errors import BadInputError, MustwinError
from mustwin._core.text import quoted
from mustwin.ewn._answer import Answer
from mustwin.ewn._position import Position, checked_die, read_position, require_unfinished
from mustwin.ewn._position_file import PositionFile, read_position_file
from mustwin.ewn.cli._answer_text import answer_line, answer_text
from mustwin.ewn.cli._output import exit_status, print_json

Answerer = Callable[[Position, int | None], Answer]


def print_answers(
    words: list[str] | None, file: str | None, die: int | None, as_json: bool, answerer: Answerer
) -> None:
    if words == ["-"] and file is None:
        words, file = None, "-"
    if bool(words) == (file is not None):
        raise BadInputError("Give either a position or --file. See --help for the notation.")
    if die is not None:
        checked_die(die, red_to_move=False)

    def answer_to(text: str) -> Answer:
        position, roll = read_position(text, die)
        require_unfinished(position)
        return answerer(position, roll)

    if file is not None:
        _print_rows(_read(file), as_json, answer_to)
        return
    answer = answer_to(" ".join(words or []))
    if as_json:
        print_json(answer.to_dict())
    else:
        print(answer_text(answer))


def _read(name: str) -> PositionFile:
    if name == "-":
        return read_position_file(sys.stdin.buffer, "Standard input")
    try:
        with Path(name).open("rb") as file:
            return read_position_file(file, name)
    except OSError as error:
        raise BadInputError(f"Cannot read {name}: {error.strerror}.") from error


def _print_rows(file: PositionFile, as_json: bool, answer_to: Callable[[str], Answer]) -> None:
    if heading := file.guessed_heading:
        print(f"Line {heading.line} is taken as a heading: {quoted(heading.text)}", file=sys.stderr)
    status = 0
    for row in file.positions:
        try:
            answer = answer_to(row.text)
        except MustwinError as error:
            status = max(status, exit_status(error))
            if as_json:
                print_json({"line": row.line, "error": str(error)})
            else:
                print(f"Line {row.line}: {error}", file=sys.stderr)
        else:
            if as_json:
                print_json(answer.to_dict())
            else:
                print(answer_line(answer))
    raise Exit(status)
