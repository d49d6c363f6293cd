"""The commands `gobang` and `pbrain-mustwin`. Heavy parts are imported only once one runs."""

from mustwin._core.command import group_of, run_command
from mustwin.gobang.cli import _games, _trees

__all__ = ["brain_main", "main"]

_app = group_of(
    "Proven must-win trees and players for gobang (gomoku).",
    *(_trees.prove, _trees.verify, _trees.tree, _games.match, _games.play, _games.engine),
)
_brain = group_of("", _games.engine)
_brain.info.no_args_is_help = False


def main() -> None:
    run_command(_app, "gobang")


def brain_main() -> None:
    run_command(_brain, "pbrain-mustwin")
