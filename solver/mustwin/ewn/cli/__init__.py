"""The `ewn` command. Its modules import the heavy parts only once a command runs."""

from mustwin.core.cli import group_of, run_command
from mustwin.ewn.cli import answers, book, build, connect, matches, review, serve, tables, web

__all__ = ["main"]

_app = group_of(
    "Exact endgame tables, a solver and players for the dice game EinStein wuerfelt nicht!",
    *(build.build, tables.info, tables.verify, answers.probe, tables.sample),
    *(answers.solve, answers.analyse, matches.match, matches.tournament),
    *(connect.connect, serve.serve, connect.engine, review.review, web.web),
)
_app.add_typer(
    group_of("Set-ups and the opening book.", book.setup, book.build, book.info), name="book"
)


def main() -> None:
    run_command(_app, "ewn")
