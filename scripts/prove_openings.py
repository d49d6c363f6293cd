"""Works on White's 35 distinct replies to h8, in rounds of ever longer turns."""

import argparse
import time
from pathlib import Path

from mustwin.core.deadline import Deadline
from mustwin.core.threads import all_cores
from mustwin.gobang.proof import tree_file
from mustwin.gobang.rules.board import Rules
from mustwin.gobang.threats.searcher import warm_up
from mustwin.gobang.tree_format import WIN, write_tree

RULES = Rules()
CENTRE = RULES.read_cell("h8")
# One of each kind, the farthest first: its proof helps with the next.
LINES = [(CENTRE, row * RULES.columns + column) for row in range(7) for column in range(row, 8)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path)
    parser.add_argument("--minutes", type=float, default=60)
    parser.add_argument("--seconds", type=float, default=15, help="for each, in the first round")
    parser.add_argument("--jobs", type=int, default=all_cores())
    parser.add_argument("--export", type=Path, help="then write the finished proofs alone here")
    options = parser.parse_args()
    warm_up()
    end, seconds = time.monotonic() + 60 * options.minutes, options.seconds
    with tree_file.opened(options.tree, RULES) as tree:

        def is_won(line: tuple[int, int]) -> bool:
            return tree.node_of(line).result == WIN

        while time.monotonic() < end and not all(map(is_won, LINES)):
            for line in LINES:
                if not is_won(line) and (left := end - time.monotonic()) > 0:
                    must_stop = Deadline(min(seconds, left))
                    tree_file.prove(tree, line, options.tree, options.jobs, 8e9, must_stop)
                    print(tree_file.figures(tree, line), f"{tree.seconds:.0f} s in all", flush=True)
            seconds *= 2
        won = list(filter(is_won, LINES))
        print(f"{len(won)} of {len(LINES)} are proved, in {tree.seconds / 60:.1f} minutes.")
        print("Open:", *(RULES.name(line[1]) for line in LINES if line not in won))
        if options.export:
            tree.roots = list(won)
            write_tree(options.export, tree.stored())


if __name__ == "__main__":
    main()
