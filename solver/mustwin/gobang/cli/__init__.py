"""The commands `gobang` and `pbrain-mustwin`. Heavy parts are imported only once one runs."""

from mustwin.core.cli import group_of, run_command
from mustwin.gobang.cli import matches, play, trees

__all__ = ["brain_main", "main"]

_app = group_of(
    "Proven must-win trees and players for gobang (gomoku).",
    *(trees.prove, trees.verify, trees.tree, matches.match, matches.tournament),
    *(play.play, play.engine),
)
_brain = group_of("", play.engine)
_brain.info.no_args_is_help = False


def main() -> None:
    run_command(_app, "gobang")


def brain_main() -> None:
    run_command(_brain, "pbrain-mustwin")
