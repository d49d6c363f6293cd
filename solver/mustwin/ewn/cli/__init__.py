"""The `ewn` command. Its modules import the heavy parts only once a command runs."""

import contextlib
import io
import os
import sys

import typer

from mustwin._core.errors import MustwinError
from mustwin.ewn.cli import (
    _build,
    _connect,
    _inspect,
    _match,
    _probe,
    _review,
    _sample,
    _serve,
    _solve,
)
from mustwin.ewn.cli._output import exit_status

__all__ = ["main"]

_app = typer.Typer(
    help="Exact endgame tables, a solver and players for the dice game EinStein wuerfelt nicht!",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _command in (
    *(_build.build, _inspect.info, _inspect.verify, _probe.probe, _sample.sample),
    *(_solve.solve, _solve.analyse, _match.match, _match.tournament),
    *(_connect.connect, _serve.serve, _connect.engine, _review.review),
):
    _app.command()(_command)


def main() -> None:
    # NumPy's idle BLAS threads would spin on every core as it loads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        try:
            _app(prog_name="ewn")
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
