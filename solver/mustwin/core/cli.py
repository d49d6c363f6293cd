"""What every command shares: its frame, its exit status, and plain printing."""

import contextlib
import dataclasses
import functools
import inspect
import io
import json
import os
import sys
from collections.abc import Callable, Sequence
from typing import Annotated, Any

from typer import Option, Typer

from mustwin.core.errors import BadInputError, MustwinError

INTERRUPTED = 130
MOST_JOBS = 1024
_MOST_MINUTES = 1_000_000

Json = Annotated[bool, Option("--json", help="Print JSON.")]
Jobs = Annotated[
    int | None, Option(min=1, max=MOST_JOBS, metavar="N", help="Workers. [default: all cores]")
]
Seed = Annotated[int | None, Option(min=0, metavar="N", help="Makes the run repeatable.")]


def group_of(description: str, *commands: Callable[..., None]) -> Typer:
    app = Typer(
        help=description,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for command in commands:
        app.command()(_with_options_spread(command))
    return app


def _with_options_spread(command: Callable[..., None]) -> Callable[..., None]:
    """If a command first takes a dataclass, its fields become options. Commands so share them."""
    shared, *own = inspect.signature(command).parameters.values()
    if not dataclasses.is_dataclass(shared.annotation):
        return command
    kind: Any = shared.annotation
    fields = inspect.signature(kind).parameters

    @functools.wraps(command)
    def spread(**given: Any) -> None:
        command(kind(**{name: given.pop(name) for name in fields}), **given)

    vars(spread)["__signature__"] = inspect.Signature([*own, *fields.values()])
    spread.__annotations__ = {each.name: each.annotation for each in (*own, *fields.values())}
    return spread


def run_command(app: Typer, name: str) -> None:
    """An expected failure prints one message."""
    # NumPy's idle BLAS threads would spin on every core as it loads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        try:
            app(prog_name=name)
        finally:
            sys.stdout.flush()
    except OSError as error:  # Most likely a full disk behind standard output.
        print(f"Input or output failed: {error}", file=sys.stderr)
        with contextlib.suppress(OSError):
            sys.stdout.close()  # Or Python would try to flush it again.
        sys.exit(1)
    except MustwinError as error:
        print(error, file=sys.stderr)
        sys.exit(exit_status(error))


def exit_status(error: MustwinError) -> int:
    return 2 if isinstance(error, BadInputError) else 1


def print_json(content: dict[str, Any]) -> None:
    print(json.dumps(content))


def columns(rows: Sequence[Sequence[str]], alignments: str) -> str:
    """Lines up cells. `alignments` has '<' or '>' for each column."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    styles = [f"{alignment}{width}" for alignment, width in zip(alignments, widths, strict=True)]
    return "\n".join("  ".join(map(format, row, styles)).rstrip() for row in rows)


def check_minutes(minutes: float) -> None:
    if not 0 <= minutes <= _MOST_MINUTES:
        raise BadInputError(f"--minutes is 0 to {_MOST_MINUTES:,}, not {minutes}.")
