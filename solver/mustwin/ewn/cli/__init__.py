"""The `ewn` command. Its modules import the heavy parts only once a command runs."""

from mustwin._core.command import group_of, run_command
from mustwin.ewn.cli import (
    _book,
    _build,
    _connect,
    _inspect,
    _match,
    _probe,
    _review,
    _sample,
    _serve,
    _solve,
    _web,
)

__all__ = ["main"]

_app = group_of(
    "Exact endgame tables, a solver and players for the dice game EinStein wuerfelt nicht!",
    *(_build.build, _inspect.info, _inspect.verify, _probe.probe, _sample.sample),
    *(_solve.solve, _solve.analyse, _match.match, _match.tournament),
    *(_connect.connect, _serve.serve, _connect.engine, _review.review, _web.web),
)
_app.add_typer(
    group_of("Set-ups and the opening book.", _book.setup, _book.build, _book.info), name="book"
)


def main() -> None:
    run_command(_app, "ewn")
