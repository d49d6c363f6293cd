"""`gobang prove`, `gobang verify` and `gobang tree`."""

import textwrap
import time
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from mustwin.core.cli import INTERRUPTED, Jobs, Json, print_json
from mustwin.core.deadline import Deadline, terminating_like_ctrl_c
from mustwin.core.errors import BadInputError
from mustwin.core.options import Minutes, Seconds, TextEncoding, time_limit
from mustwin.core.progress import progress
from mustwin.core.text import counted, duration_text
from mustwin.core.threads import all_cores
from mustwin.gobang.cli.options import Board, K, Moves, RuleOption, position_after, rules_from
from mustwin.gobang.proof import tree_path
from mustwin.gobang.rules.board import Rule, Rules
from mustwin.gobang.rules.position import Position

_VERDICTS = {
    "win": "Black wins, against every reply",
    "no-win": "Black has no win: the search is exhausted",
    "unknown": "unknown: not proven either way",
}
_MOST_LISTED = 40
_USUAL_SECONDS = 600

TreeFile = Annotated[
    Path, Argument(metavar="FILE", readable=False, help="A tree, or `shipped` for the package's.")
]


def prove(
    moves: Moves = None,
    board: Board = None,
    k: K = None,
    rule: RuleOption = None,
    seconds: Seconds = None,
    minutes: Minutes = None,
    tree: Annotated[
        Path | None, Option(metavar="FILE", readable=False, help="Go on from it, and save to it.")
    ] = None,
    memory: Annotated[float, Option(metavar="GB", min=0.001, help="For the tree.")] = 4,
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Prove that Black wins after these moves. It stops after ten minutes, unless told."""
    limit = time_limit(seconds, minutes, resumes=True)
    tree = tree and tree_path(tree)
    rules = _rules_for(tree, board, k, rule)
    position, status = position_after(rules, moves), 0
    position.require_unfinished()
    from mustwin.gobang.proof import lookup, tree_file
    from mustwin.gobang.threats.searcher import warm_up

    with tree_file.opened(tree, rules) as grown:
        warm_up()  # Before the time starts.
        start, must_stop = time.monotonic(), Deadline(_USUAL_SECONDS if limit is None else limit)
        try:
            with terminating_like_ctrl_c():
                tree_file.prove(
                    grown, position.line, tree, jobs or all_cores(), 1e9 * memory, must_stop
                )
        except KeyboardInterrupt:
            status = INTERRUPTED
    best = lookup.winning_move(grown, position)
    report = tree_file.figures(grown, position.line) | _rules_report(rules)
    report |= {"move": None if best is None else rules.name(best), "tree": tree and str(tree)}
    report["seconds"] = time.monotonic() - start
    print_json(report) if as_json else print(_proof_text(position, report))
    raise Exit(status)


def _proof_text(position: Position, report: dict[str, Any]) -> str:
    how = f", beginning with {report['move']}" if report["move"] else ""
    size = f"{counted(report['nodes'], 'node')} above {report['leaves']:,} won by threats"
    kept = f"It is in {report['tree']}." if report["tree"] else "Add --tree FILE to keep it."
    return (
        f"{position}\n\n{_VERDICTS[report['result']]}{how}.\n"
        f"The tree has {size}, after {duration_text(report['seconds'])}. {kept}"
    )


def verify(file: TreeFile, jobs: Jobs = None, as_json: Json = False) -> None:
    """Replay every win that a tree claims, against every legal reply."""
    from mustwin.gobang.checker.claims import Checker
    from mustwin.gobang.tree_format import read_tree

    stored = read_tree(tree_path(file))
    checker = Checker(stored)
    with progress("Verifying", len(checker.claims), "nodes") as advance:
        checker.check_all(jobs or all_cores(), advance)
    wins = [stored.rules.text(root) for root in stored.roots if checker.certifies(root)]
    others = [stored.rules.text(root) for root in stored.roots if not checker.certifies(root)]
    if as_json:
        counts = {
            "valid": True,
            "nodes": len(checker.claims),
            "wins": wins,
            "not_certified": others,
        }
        print_json(counts | _rules_report(stored.rules))
        return
    print(f"{stored.rules}: every claim holds, in {counted(len(checker.claims), 'won node')}.")
    for title, lines in (("Black wins after", wins), ("Not certified", others)):
        if lines:
            print(_listing(title, [line or "no moves" for line in lines]))


def tree(
    file: TreeFile,
    moves: Moves = None,
    add: Annotated[bool, Option("--add", help="Add the moves as a hint.")] = False,
    psq: Annotated[
        list[Path] | None,
        Option(metavar="FILE", readable=False, help="Add a record's moves. May be repeated."),
    ] = None,
    encoding: TextEncoding = None,
    remove: Annotated[bool, Option("--remove", help="Remove the position after them.")] = False,
    board: Board = None,
    k: K = None,
    rule: RuleOption = None,
    as_json: Json = False,
) -> None:
    """Show what a tree knows after these moves, or add and remove lines."""
    from mustwin.core.decoding import check_encoding
    from mustwin.gobang.proof import editing, lookup, tree_file
    from mustwin.gobang.proof.tree import load_tree
    from mustwin.gobang.rules.psq import load_psq
    from mustwin.gobang.tree_format import write_tree

    path, is_edit = tree_path(file), add or remove or psq
    check_encoding(encoding)
    records = [load_psq(record, encoding) for record in psq or []]
    if records and board is None and not path.exists():
        board = records[0].board
    rules = _rules_for(path, board, k, rule)
    position = position_after(rules, moves)
    if (add and remove) or ((add or remove) and not moves):
        raise BadInputError("Give moves with either --add or --remove.")
    if is_edit and (path.exists() or not remove):
        hints = [position] * add + [Position(rules, record.line(rules)) for record in records]
        with tree_file.opened(path, rules) as grown:
            for hint in hints:
                editing.add_line(grown, hint)
            if remove:
                editing.remove_line(grown, position.line)
            write_tree(path, grown.stored())
    grown = load_tree(path)  # Without what an edit has cut off.
    report = lookup.description(grown, position) | _rules_report(grown.rules)
    report["lines"] = lookup.named_lines(grown, position.line)
    print_json(report) if as_json else print(_browsing_text(position, report))


def _browsing_text(position: Position, report: dict[str, Any]) -> str:
    parts = [f"{position}\n", f"{position.rules}. As stored, {_VERDICTS[report['result']]}."]
    for title, results in (("Next moves", report["next"]), ("Lines", report["lines"])):
        for result in _VERDICTS:
            if names := [name for name, own in results.items() if own == result]:
                parts.append(_listing(f"{title}, {result} ({len(names)})", names))
    return "\n".join(parts)


def _listing(title: str, names: list[str]) -> str:
    more = ", ..." if len(names) > _MOST_LISTED else ""
    return textwrap.fill(
        f"{title}: {', '.join(names[:_MOST_LISTED])}{more}", 100, subsequent_indent="  "
    )


def _rules_for(path: Path | None, board: str | None, k: int | None, rule: Rule | None) -> Rules:
    """What is not given is as in the file."""
    from mustwin.gobang.tree_format import read_tree

    return rules_from(board, k, rule, read_tree(path).rules if path and path.exists() else None)


def _rules_report(rules: Rules) -> dict[str, Any]:
    return {"board": rules.board, "k": rules.k, "rule": str(rules.rule)}
