"""Answers one position from the command line, or each row of a file."""

import sys
from collections.abc import Callable
from pathlib import Path

from typer import Exit

from mustwin._core.command import INTERRUPTED, exit_status, print_json
from mustwin._core.errors import BadInputError, MustwinError
from mustwin._core.text import quoted
from mustwin.ewn._answer import Answer
from mustwin.ewn._position import Position, checked_die, read_position, require_unfinished
from mustwin.ewn._position_file import PositionFile, Row, read_position_file
from mustwin.ewn.cli._answer_text import answer_line, answer_text

Answerer = Callable[[Position, int | None], Answer]


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, with what was known by then."""

    def __init__(self, answer: Answer) -> None:
        self.answer = answer


def print_answers(
    words: list[str] | None,
    file: str | None,
    die: int | None,
    as_json: bool,
    answerer: Answerer,
    jobs: int = 1,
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

    def show(answer: Answer) -> None:
        if as_json:
            print_json(answer.to_dict())
        else:
            print(answer_text(answer) if file is None else answer_line(answer))

    try:
        if file is None:
            show(answer_to(" ".join(words or [])))
        else:
            _print_rows(_read(file), answer_to, show, as_json, jobs)
    except Interrupted as stop:
        print("Interrupted. This much is proven:", file=sys.stderr)
        show(stop.answer)
        raise Exit(INTERRUPTED) from None


def _read(name: str) -> PositionFile:
    if name == "-":
        return read_position_file(sys.stdin.buffer, "Standard input")
    try:
        with Path(name).open("rb") as file:
            return read_position_file(file, name)
    except OSError as error:
        raise BadInputError(f"Cannot read {name}: {error.strerror}.") from error


def _print_rows(
    file: PositionFile,
    answer_to: Callable[[str], Answer],
    show: Callable[[Answer], None],
    as_json: bool,
    jobs: int,
) -> None:
    from mustwin._core.jobs import in_order

    def attempt(row: Row) -> Answer | MustwinError:
        try:
            return answer_to(row.text)
        except MustwinError as error:
            return error

    if heading := file.guessed_heading:
        print(f"Line {heading.line} is taken as a heading: {quoted(heading.text)}", file=sys.stderr)
    status = 0
    for row, result in zip(file.positions, in_order(attempt, file.positions, jobs), strict=True):
        if isinstance(result, Answer):
            show(result)
            if result.source != "table":  # It took a while, and so may the next.
                sys.stdout.flush()
            continue
        status = max(status, exit_status(result))
        if as_json:
            print_json({"line": row.line, "error": str(result)})
        else:
            print(f"Line {row.line}: {result}", file=sys.stderr)
    raise Exit(status)
